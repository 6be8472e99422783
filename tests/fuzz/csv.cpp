#include "data_properties.hpp"

void cogens::test::fuzz(std::string_view bytes) { check_data_file(bytes); }

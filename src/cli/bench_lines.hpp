#pragma once

#include "cli/bench_record.hpp"

namespace cogens::cli {

std::string bench_lines(const bench::Benchmark& benchmark, const std::optional<bench::Earlier>& earlier);

std::string count_lines(const std::vector<bench::Counted>& all);

}  // namespace cogens::cli

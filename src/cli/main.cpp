#include "cogens/command.hpp"

int main(int argc, char** argv) { return cogens::command(argc, argv); }

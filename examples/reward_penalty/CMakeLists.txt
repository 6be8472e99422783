cmake_minimum_required(VERSION 3.22)
project(reward_penalty LANGUAGES CXX)

find_package(cogens REQUIRED)

add_executable(reward_penalty)
target_link_libraries(reward_penalty PRIVATE cogens::main)
cogens_add_rule(reward_penalty RewardPenalty reward_penalty.hpp)

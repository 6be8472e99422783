// What the writer and the reader of a results folder agree on.
#pragma once

namespace cogens::folder_format {

inline constexpr int version = 1;
inline constexpr const char* summary = "summary.json";
inline constexpr const char* agents = "agents.npy";

}  // namespace cogens::folder_format

#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <utility>

#include "io/text.hpp"

namespace cogens::cli {

ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void ProgressBar::show(const Progress& progress) {
  if (!terminal_ && progress.seconds < last_line_ + 10) return;
  last_line_ = progress.seconds;
  const std::string left = progress.fraction > 0 ? duration(progress.seconds * (1 / progress.fraction - 1)) : "?";
  const std::string figures = fmt::format("{:3.0f}%  {}steps/s  {} left", 100 * progress.fraction,
                                          with_prefix(static_cast<double>(progress.steps) / progress.seconds), left);
  if (terminal_) {
    std::cerr << fmt::format("\r|{:<30}| {}\033[K", bar(30 * progress.fraction), figures);
    drawn_ = true;
  } else {
    std::cerr << figures + "\n";
  }
}

}  // namespace cogens::cli

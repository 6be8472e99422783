#pragma once

#include "cogens/run.hpp"

namespace cogens::cli {

/// Progress on standard error: a bar on a terminal, and elsewhere a line every ten seconds.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(const Progress& progress);
  void clear();

 private:
  bool terminal_;
  bool drawn_ = false;
  double last_line_ = 0;
};

}  // namespace cogens::cli

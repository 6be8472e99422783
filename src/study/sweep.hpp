// From a study's sweep and variants to the study of each cell.
#pragma once

#include "cogens/study.hpp"

namespace cogens {

/// `place` begins any message. Throws InputError.
std::vector<Value> range_values(const std::string& key, const Range& range, const std::string& place);

/// Throws InputError for too many cells, or for a key that cannot be varied so.
std::size_t count_cells(const Study& study);

/// The variant's name, if there are variants, then the swept keys.
KeyValues parameters_of(const Study& study, std::size_t cell);

/// The cell's own settings. In a sweep a key need not have an effect in every cell, so all of them may lapse.
Study::Table settings_of(const Study& study, std::size_t cell);

/// `variant = "a", learning.rate = 0.1`.
std::string describe(const KeyValues& parameters);

}  // namespace cogens

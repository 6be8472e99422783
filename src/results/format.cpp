#include "results/format.hpp"

namespace cogens::folder_format {

Study as_meant(const Study& stored, long format) {
  if (format > 1) return stored;
  Study::Table settings = stored.settings();
  Study::Setting& adapt = settings["models.adapt"];
  adapt.value = false;
  adapt.may_lapse = true;
  return {settings, stored.axes(), stored.variants()};
}

}  // namespace cogens::folder_format

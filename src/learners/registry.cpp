#include "learners/registry.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "cogens/registration.hpp"

namespace cogens {
namespace {

struct Additions {
  std::vector<Learner (*)()> declarations;
  bool closed = false;
};

Additions& additions() {
  static Additions all;
  return all;
}

void check_names(const std::vector<Learner>& all) {
  std::set<std::string> taken;
  const auto take = [&](const std::string& name) {
    if (!taken.insert(name).second) throw std::logic_error("there is already a " + name + "; rename yours");
  };
  for (const Learner& learner : all) {
    take("learner called " + learner.name);
    for (const BuiltInStudy& study : learner.studies) take("study called " + study.name);
  }
}

}  // namespace

void add_learner(Learner (*declare)()) {
  if (additions().closed) throw std::logic_error("a learner must be added before the first study is made");
  additions().declarations.push_back(declare);
}

const std::vector<Learner>& learners() {
  static const std::vector<Learner> all = [] {
    std::vector<Learner> found;
#define COGENS_REGISTER(name) std::ranges::move(name##_learners(), std::back_inserter(found));
#include "registered_learners.inc"
#undef COGENS_REGISTER
    additions().closed = true;
    for (const auto declare : additions().declarations) found.push_back(declare());
    check_names(found);
    return found;
  }();
  return all;
}

}  // namespace cogens

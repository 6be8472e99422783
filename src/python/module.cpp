// cogens._core, which only translates. python/cogens/_core.pyi has its types.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "cli/claim_lines.hpp"
#include "cogens/command.hpp"
#include "cogens/device/float_environment.hpp"
#include "ensemble/paths.hpp"
#include "io/text.hpp"
#include "python/watch.hpp"
#include "results/comparison.hpp"
#include "results/findings.hpp"
#include "results/stored.hpp"
#include "results/tables.hpp"
#include "study/learner_file.hpp"
#include "study/scene.hpp"

namespace cogens::python {
namespace {

using Path = std::filesystem::path;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Text that may quote a user's file, in whatever encoding that had.
nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

void translate(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_Format(static_cast<PyObject*>(input_error), "%s", printable(error.what()).c_str());
  } catch (const std::runtime_error& error) {
    PyErr_Format(PyExc_RuntimeError, "%s", printable(error.what()).c_str());
  }
}

void bind_errors(nb::module_& module) {
  const nb::object input_error = nb::steal(PyErr_NewExceptionWithDoc(
      "cogens.InputError", "Bad input, found before any work is done. The message gives the cause and the remedy.",
      PyExc_ValueError, nullptr));
  module.attr("InputError") = input_error;
  nb::register_exception_translator(translate, input_error.ptr());
}

Scene scene_of(const Study& study, std::size_t most_points) {
  const DefaultFloatEnvironment environment;
  const Learner& learner = learner_of(study);
  if (learner.scene == nullptr) throw InputError(learner.name + " has no data points to draw");
  Settings settings = settings_of(study);
  return learner.scene(settings, static_cast<u64>(settings.get<std::int64_t>("seed")), most_points);
}

/// Gives the study the graphs of the learners that it names, from those given or by tracing their files. Returns them
/// all.
std::map<std::string, std::string> take_graphs(Study& study, std::map<std::string, std::string> graphs,
                                               const nb::object& trace) {
  for (const Learner& learner : learners()) {
    if (graphs.contains(learner.name))
      throw InputError("the class " + learner.name + " has the name of a built-in learner; rename it");
  }
  const auto name_of = [](const Study::Setting& setting) { return setting.path(std::get<std::string>(setting.value)); };
  study = with_graphs(study, [&](const Study::Setting& setting) {
    const auto given = graphs.find(name_of(setting));
    return given != graphs.end() ? std::make_shared<const std::string>(given->second) : nullptr;
  });
  if (trace.is_none()) return graphs;
  study = traced(study, [&](const std::string& file) { return graphs[file] = nb::cast<std::string>(trace(file)); });
  return graphs;
}

void bind_study(nb::module_& module) {
  nb::class_<Study>(module, "Study")
      .def(nb::init<>())
      .def("__init__", [](Study* study, const Path& name_or_path) { new (study) Study(name_or_path.string()); })
      .def("set", [](Study& study, const std::string& key, const Value& value) { study.set(key, value); })
      .def("apply", [](Study& study, const std::string& toml) { study.apply(toml); })
      .def("take_graphs", take_graphs, nb::arg(), nb::arg().none());
  module.def("stored_keys", [](const Path& folder, u64 cell) {
    const Study study = StoredRun(folder).study(cell);
    KeyValues keys;
    for (const auto& [key, setting] : study.settings()) keys.emplace_back(key, setting.value);
    const bool pinned = std::ranges::any_of(study.settings(), [](const auto& entry) { return entry.second.may_lapse; });
    return pinned ? resolve(study).keys : keys;  // without the pins that have no effect
  });
  module.def("check_folder", [](const Path& folder) { std::ignore = StoredRun(folder); });
  nb::class_<DrawnDensity>(module, "DrawnDensity")
      .def_ro("candidate", &DrawnDensity::candidate)
      .def_ro("mean", &DrawnDensity::mean)
      .def_ro("covariance", &DrawnDensity::covariance)
      .def_ro("low", &DrawnDensity::low)
      .def_ro("high", &DrawnDensity::high);
  nb::class_<Scene>(module, "Scene")
      .def_ro("points", &Scene::points)
      .def_ro("shapes", &Scene::shapes)
      .def_ro("priors", &Scene::priors);
  module.def("scene_of", scene_of, WithoutGil());
}

/// One of the files that a results folder would have; empty if it would not.
nb::bytes file_of(const Result& result, const std::string& name) {
  return bytes_of(name == "study.toml"     ? result.study_toml
                  : name == "summary.json" ? summary_json(result)
                  : name == "cells.csv"    ? cells_csv(result)
                  : name == "curves.csv"   ? curves_csv(result)
                                           : analysis_csv(SomeCells::whole(result), name));
}

/// For a result that Python will read from its folder.
Options without_cells(Options options) {
  options.take_cells = [](const SomeCells& /*some*/) {};
  return options;
}

void bind_runs(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def("__init__", [](Options* options) { new (options) Options{.runs_python = false}; })  // see take_graphs
      .def_rw("backend", &Options::backend)
      .def_rw("devices", &Options::devices)
      .def_rw("keep_agents", &Options::keep_agents)
      .def_prop_rw(
          "shard", [](const Options& options) { return std::pair(options.shard.index, options.shard.count); },
          [](Options& options, std::pair<u32, u32> shard) { options.shard = {shard.first, shard.second}; })
      .def(
          "announce_to",
          [](Options& options, const nb::callable& announce) {
            options.announce = [handle = nb::handle(announce)](const std::string& text) {
              const nb::gil_scoped_acquire gil;
              handle(text);
            };
          },
          nb::keep_alive<1, 2>())
      .def_rw("threads", &Options::threads)
      .def_rw("out", &Options::out);
  const auto view = [](const std::string& npy) {
    return nb::ndarray<nb::numpy, const std::uint8_t>(npy.data(), {npy.size()});
  };
  nb::class_<Result>(module, "Result")
      .def("file", file_of)
      .def_prop_ro("agents_npy", [view](const Result& result) { return view(result.agents_npy); })
      .def_prop_ro("trials_npy", [view](const Result& result) { return view(result.trials_npy); });
  using Bytes = nb::ndarray<const std::uint8_t, nb::c_contig>;
  module.def(
      "compare",
      [](const std::string& summary, const Bytes& rows, u64 a, u64 b) {
        const std::string_view npy(reinterpret_cast<const char*>(rows.data()), rows.size());
        return to_json(compare_cells(Json::parse(summary), rows_in_memory(npy), a, b)).dump();
      },
      WithoutGil());

  module.def("run", [](const Study& study, const Options& options, const nb::callable& progress) {
    return watched(options, progress,
                   [&](const Options& all) { return run(study, all.out.empty() ? all : without_cells(all)); });
  });
  module.def(
      "resume", [](const Path& folder, const Study& changes, const Options& options, const nb::callable& progress) {
        watched(options, progress, [&](const Options& all) { return resume(folder, changes, without_cells(all)); });
      });
  module.def(
      "merge", [](const std::vector<Path>& folders, const Options& options) { merge(folders, without_cells(options)); },
      WithoutGil());
  module.def("reproduce", [](double seconds, u64 seed, Options options, const nb::callable& progress) {
    options.progress = [&](const Progress& state) { tell(progress, state); };
    const nb::gil_scoped_release release;
    return cli::claims_json(reproduce(seconds, seed, options));
  });
}

void bind_replay(nb::module_& module) {
  nb::class_<Picture>(module, "Picture")
      .def_ro("name", &Picture::name)
      .def_ro("width", &Picture::width)
      .def_ro("pixels", &Picture::pixels);
  nb::class_<AgentPath>(module, "AgentPath")
      .def_ro("outcome", &AgentPath::outcome)
      .def_ro("curves", &AgentPath::curves);
  module.def("paths_of", [](const Study& study, const std::vector<u64>& agents, u32 every, const Options& options,
                            const nb::callable& progress) {
    return watched(options, progress, [&](const Options& all) { return paths_of(study, agents, every, all); });
  });
  module.def("replay", [](const Path& folder, u64 agent, u64 cell, bool with_state) {
    WatchedText text;
    std::ostream csv(&text);
    csv.exceptions(std::ios::badbit);
    const Replay check = [&] {
      const nb::gil_scoped_release release;
      return replay(folder, agent, csv, cell, with_state);
    }();
    if (check.status == Check::Status::failed) throw std::runtime_error(check.name + ": " + check.detail);
    return nb::make_tuple(bytes_of(text.view()), check.pictures, check.status == Check::Status::passed);
  });
}

int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> argv{"cogens"};
  for (const nb::bytes& argument : arguments) argv.push_back(argument.c_str());
  return command(static_cast<int>(argv.size()), argv.data());
}

void bind(nb::module_& module) {
  bind_errors(module);
  bind_study(module);
  bind_runs(module);
  bind_replay(module);
  module.def("command", run_command);
  module.attr("DEFAULT_STUDY") = learners().front().studies.front().name;
  module.attr("MAX_NODES") = max_graph_nodes;
  module.def("version", version);
  module.def("percent", percent);
  module.def("duration", duration);
  module.def("completed_summary", [](const nb::bytes& text) { return completed_summary({text.c_str(), text.size()}); });
}

}  // namespace
}  // namespace cogens::python

NB_MODULE(_core, module) { cogens::python::bind(module); }

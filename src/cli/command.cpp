#include "cogens/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <iostream>

#include "cli/claim_lines.hpp"
#include "cli/pictures.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "cli/show.hpp"
#include "cogens/learner.hpp"
#include "cogens/run.hpp"
#include "results/text.hpp"
#include "study/cell.hpp"

namespace cogens::cli {
namespace {

enum Exit : std::uint8_t { done = 0, fault = 1, bad_input = 2, interrupted = 130 };

std::atomic<bool> stop_requested = false;
std::atomic<std::time_t> stop_requested_at = 0;

/// Another signal ends the program at once, unless it follows closely: `timeout` and batch schedulers send two.
extern "C" void request_stop(int /*signal*/) {
  const std::time_t now = std::time(nullptr);
  if (!stop_requested.exchange(true)) stop_requested_at = now;
  if (now > stop_requested_at + 1) std::_Exit(interrupted);
}

struct Arguments {
  std::string study;
  std::optional<std::string> agents, seed;
  std::vector<std::string> assignments;
  Options options;
  std::string out;
  bool json = false, keys = false;
  std::string agent, cell = "0";
  double seconds = 60;
  u64 first_seed = 1;

  [[nodiscard]] Study with_changes(Study changed) const {
    for (const std::string& assignment : assignments) changed.assign(assignment);
    if (agents) changed.assign("agents=" + *agents);
    if (seed) changed.assign("seed=" + *seed);
    return changed;
  }
};

Exit run_command(const Arguments& arguments) {
  Options options = arguments.options;
  options.out = arguments.out;
  options.stop = &stop_requested;
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, request_stop));
  const Result result = [&] {
    ProgressBar bar;
    options.progress = [&](const Progress& progress) { bar.show(progress); };
    return run(arguments.with_changes(Study(arguments.study)), options);
  }();
  std::cout << (arguments.json ? summary_json(result) : report(result));
  return result.run.complete ? done : interrupted;
}

Exit show_command(const Arguments& arguments) {
  std::cout << (arguments.keys ? key_tables() : arguments.study.empty() ? list_studies() : show_study(arguments.study));
  return done;
}

Exit replay_command(const Arguments& arguments) {
  u64 agent = 0;
  const char* const end = arguments.agent.data() + arguments.agent.size();
  const auto parsed = std::from_chars(arguments.agent.data(), end, agent);
  if (parsed.ec != std::errc{} || parsed.ptr != end) {
    throw InputError(fmt::format("AGENT is {}; give an agent's number, in digits", arguments.agent));
  }
  if (arguments.cell != "0")
    throw InputError(fmt::format("--cell is {}, but this study has only cell 0", arguments.cell));
  const Replay check = replay(arguments.out, agent, std::cout);
  fmt::print(stderr, "{}: {}\n{}", check.name, check.detail, picture_lines(check.pictures));
  return check.status == Check::Status::failed ? fault : done;
}

/// The study given, or else every learner's own checks.
std::vector<std::pair<std::string, Study>> studies_to_verify(const Arguments& arguments) {
  if (!arguments.study.empty()) return {{arguments.study, Study(arguments.study)}};
  if (!arguments.assignments.empty()) throw InputError("--set needs a study; name one, as in `cogens verify oldl`");
  std::vector<std::pair<std::string, Study>> studies;
  for (const Learner& learner : learners()) {
    for (const std::vector<std::string>& assignments : learner.checks) {
      auto& [title, study] = studies.emplace_back(learner.name, Study().set("learner", learner.name));
      for (const std::string& assignment : assignments) {
        study.assign(assignment);
        title += assignment.size() > 40 ? fmt::format(" {:.37}...", assignment) : " " + assignment;
      }
    }
  }
  return studies;
}

Exit verify_command(const Arguments& arguments) {
  std::map<Check::Status, int> counts;
  for (auto& [title, study] : studies_to_verify(arguments)) {
    study.set("agents", static_cast<std::int64_t>(resolve(arguments.with_changes(study)).model.usual_verified_agents));
    const std::vector<Check> checks = verify(arguments.with_changes(study), arguments.options);
    std::cout << title << '\n';
    for (const Check& check : checks) {
      ++counts[check.status];
      const char* status = check.status == Check::Status::passed   ? "ok"
                           : check.status == Check::Status::failed ? "FAILED"
                                                                   : "skipped";
      std::cout << fmt::format("  {:<8}{:<18} {}\n", status, check.name, check.detail) << std::flush;
    }
  }
  std::cout << fmt::format("verify: {} passed, {} failed, {} skipped\n", counts[Check::Status::passed],
                           counts[Check::Status::failed], counts[Check::Status::skipped]);
  return counts[Check::Status::failed] > 0 ? fault : done;
}

Exit reproduce_command(const Arguments& arguments) {
  const std::vector<Claim> claims = [&] {
    ProgressBar bar;
    Options options = arguments.options;
    options.progress = [&](const Progress& progress) { bar.show(progress); };
    return reproduce(arguments.seconds, arguments.first_seed, options);
  }();
  std::cout << (arguments.json ? claims_json(claims) : claim_lines(claims));
  return done;
}

void add_thread_option(CLI::App& command, Arguments& arguments) {
  command.add_option("--threads", arguments.options.threads, "CPU threads (default: all)")
      ->type_name("N")
      ->check(CLI::Range(1, static_cast<int>(max_threads)));
}

void add_study_options(CLI::App& command, Arguments& arguments, const std::string& agents_help) {
  command.add_option("--agents", arguments.agents, agents_help)->type_name("N");
  command.add_option("--seed", arguments.seed, "The seed, below 2^53")->type_name("S");
  command.add_option("--set", arguments.assignments, "Change a key; VALUE is TOML or a bare word")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_thread_option(command, arguments);
}

Exit dispatch(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Ensembles of independent learning agents, with the same results on a GPU and any CPU", "cogens");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  const std::string study_help = "A TOML file, or a name that `cogens show` lists";

  CLI::App& run = *app.add_subcommand("run", "Run a study");
  run.add_option("STUDY", arguments.study, study_help)->required();
  add_study_options(run, arguments, "Agents to run, as in 1e6 or 1_000_000");
  run.add_option("--backend", arguments.options.backend, "auto (default), gpu, cpu or reference")->type_name("NAME");
  run.add_option("--simd", arguments.options.simd, "auto (default), avx512, avx2, neon, portable or gpu-layout")
      ->type_name("NAME");
  run.add_option("--batch", arguments.options.batch, "The most agents in a batch")
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 30));
  run.add_option("--out", arguments.out, "A new or empty folder for the results")->type_name("DIR");
  run.add_flag("--json", arguments.json, "Print summary.json in place of the tables");

  CLI::App& show = *app.add_subcommand("show", "List the built-in studies, or print one as TOML to start from");
  show.add_option("NAME", arguments.study, study_help);
  show.add_flag("--keys", arguments.keys, "Print every key, as Markdown");

  CLI::App& replay = *app.add_subcommand("replay", "Print one agent's steps as CSV, checked against its stored record");
  replay.add_option("DIR", arguments.out, "A results folder")->required();
  replay.add_option("AGENT", arguments.agent, "The agent's number")->required();
  replay.add_option("--cell", arguments.cell, "The cell (default: 0)")->type_name("C");

  CLI::App& verify = *app.add_subcommand("verify", "Check the fast paths against each other and against the reference");
  verify.add_option("STUDY", arguments.study, study_help + " (default: a suite for every learner)");
  add_study_options(verify, arguments, "Agents to compare (default: 2000, or 100 for a mixture)");

  CLI::App& reproduce =
      *app.add_subcommand("reproduce", "Set both papers' figures and claims beside ours, each with a verdict");
  reproduce.add_option("--seconds", arguments.seconds, "About how long to take (default: 60)")
      ->type_name("T")
      ->check(CLI::Range(0.0, 1e6));
  reproduce.add_option("--seed", arguments.first_seed, "The seed, below 2^53")
      ->type_name("S")
      ->check(CLI::Range(u64{0}, (u64{1} << 53) - 1));
  reproduce.add_flag("--json", arguments.json, "Print JSON in place of the tables");
  add_thread_option(reproduce, arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : bad_input;
  }
  if (run.parsed()) return run_command(arguments);
  if (show.parsed()) return show_command(arguments);
  if (replay.parsed()) return replay_command(arguments);
  if (reproduce.parsed()) return reproduce_command(arguments);
  if (verify.parsed()) return verify_command(arguments);
  std::cerr << app.help();
  return bad_input;
}

}  // namespace
}  // namespace cogens::cli

int cogens::command(int argc, const char* const* argv) {
  try {
    const int status = cli::dispatch(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "cogens: " << printable(error.what()) << '\n';
    return dynamic_cast<const InputError*>(&error) != nullptr ? cli::bad_input : cli::fault;
  }
}

#include "cogens/command.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <iostream>

#include "cli/bench_lines.hpp"
#include "cli/claim_lines.hpp"
#include "cli/pictures.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "cli/show.hpp"
#include "cogens/learner.hpp"
#include "cogens/run.hpp"
#include "ensemble/cluster.hpp"
#include "ensemble/verify.hpp"
#include "io/files.hpp"
#include "io/reject.hpp"
#include "io/text.hpp"
#include "results/comparison.hpp"
#include "results/comparison_section.hpp"
#include "results/summary_json.hpp"
#include "study/learner_file.hpp"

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
  std::string out, folder;
  std::vector<std::string> folders, words, cells;
  std::optional<std::string> shard;
  bool mpi = false, json = false, keys = false, candidates = false, digests = false;
  std::string earlier;
  std::string agent, cell = "0";
  double seconds = 60, bench_seconds = 50;
  u64 first_seed = 1;

  [[nodiscard]] Study with_changes(Study changed) const {
    for (const std::string& assignment : assignments) changed.assign(assignment);
    if (agents) changed.assign("agents=" + *agents);
    if (seed) changed.assign("seed=" + *seed);
    return changed;
  }
};

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number number = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), number);
  return parsed.ec == std::errc{} && parsed.ptr == text.end() ? std::optional(number) : std::nullopt;
}

Shard shard_in(const std::string& text) {
  const std::size_t slash = text.find('/');
  const std::optional<u32> index = number_in<u32>(text.substr(0, slash));
  const std::optional<u32> count = number_in<u32>(text.substr(slash + 1));
  if (slash == std::string::npos || !index || !count)
    reject("--shard is {}; write I/N, as in 0/4 for the first of four", text);
  return {*index, *count};
}

template <class Work>
auto with_progress_bar(Options options, const Work& work) {
  ProgressBar bar;
  options.progress = [&](const Progress& progress) { bar.show(progress); };
  return work(options);
}

/// Does what takes a while, ready to be interrupted, and prints its result.
Result print_result(const Arguments& arguments, Options options, const std::function<Result(const Options&)>& work) {
  ProgressBar bar;
  Report report;
  SummaryWriter summary([](std::string_view text) { std::cout << text; }, threads_for(options));
  options.out = arguments.out;
  options.stop = &stop_requested;
  options.announce = [](const std::string& text) { std::cerr << printable(text) << '\n'; };
  options.progress = [&](const Progress& progress) { bar.show(progress); };
  options.take_cells = [&](const SomeCells& some) {
    bar.clear();
    arguments.json ? summary.add(some) : report.add(some);
  };
  Result result = work(options);
  if (arguments.json) summary.finish(result);
  std::cout << (arguments.json ? "" : report.take_text(result)) << std::flush;
  return result;
}

void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, request_stop));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // so that a quota is reported like a full disk
}

/// With --mpi, only rank 0 does the work's own part, and the others run its batches.
Exit simulate_command(const Arguments& arguments, const std::function<Result(const Options&)>& work) {
  std::vector<std::string> command = arguments.words;
  if (std::error_code error; arguments.mpi && std::filesystem::is_regular_file(arguments.study, error))
    command.push_back(read_file(arguments.study, 4));
  const std::unique_ptr<Cluster> cluster = arguments.mpi ? Cluster::join(command) : nullptr;
  if (!cluster && !arguments.shard && launched_ranks() > 1)
    std::cerr << "cogens: this process works alone; for the launcher's ranks to share one study, add --mpi\n";
  catch_signals();
  Options options = arguments.options;
  options.cluster = cluster.get();
  if (cluster) options.local_rank = cluster->neighbourhood();
  if (cluster && !cluster->leads()) {
    cluster->serve(options);
    return done;
  }
  if (arguments.shard) options.shard = shard_in(*arguments.shard);
  return print_result(arguments, options, work).run.complete ? done : interrupted;
}

Exit run_command(const Arguments& arguments) {
  return simulate_command(
      arguments, [&](const Options& options) { return run(arguments.with_changes(Study(arguments.study)), options); });
}

Exit resume_command(const Arguments& arguments) {
  return simulate_command(
      arguments, [&](const Options& options) { return resume(arguments.folder, arguments.with_changes({}), options); });
}

Exit merge_command(const Arguments& arguments) {
  catch_signals();
  print_result(arguments, arguments.options, [&](const Options& options) {
    return merge({arguments.folders.begin(), arguments.folders.end()}, options);
  });
  return done;
}

/// The report is the Python package's, which has Matplotlib.
Exit report_command(const Arguments& arguments) {
  const char* const missing =
      "`cogens report` needs the Python package; install it with `pip install .` in the source folder of cogens, and "
      "activate that environment";
  const std::string script = fmt::format(
      "import importlib.util as u, runpy, sys\n"
      "sys.path = [p for p in sys.path if p]\n"
      "if not u.find_spec('cogens'): sys.exit('cogens: {}')\n"
      "runpy.run_module('cogens.report', run_name='__main__')",
      missing);
  execlp("python3", "python3", "-c", script.c_str(), arguments.folder.c_str(), nullptr);  // NOLINT(cert-env33-c)
  throw std::runtime_error(missing);
}

Exit show_command(const Arguments& arguments) {
  if (arguments.keys || arguments.study.empty()) {
    std::cout << (arguments.keys ? key_tables() : list_studies());
  } else {
    const Study study = traced(arguments.with_changes(Study(arguments.study)));
    std::cout << (arguments.candidates ? candidates_text(study) : show_study(study));
  }
  return done;
}

Exit replay_command(const Arguments& arguments) {
  const std::optional<u64> agent = number_in<u64>(arguments.agent);
  const std::optional<u64> cell = number_in<u64>(arguments.cell);
  if (!agent) reject("AGENT is {}; give an agent's number, in digits", arguments.agent);
  if (!cell) reject("--cell is {}; give a cell's number, in digits", arguments.cell);
  const Replay check = replay(arguments.folder, *agent, std::cout, *cell);
  std::cerr << fmt::format("{}: {}\n{}", check.name, printable(check.detail), picture_lines(check.pictures));
  return check.status == Check::Status::failed ? fault : done;
}

Exit compare_command(const Arguments& arguments) {
  const std::optional<u64> a = number_in<u64>(arguments.cells.at(0));
  const std::optional<u64> b = number_in<u64>(arguments.cells.at(1));
  if (!a || !b) reject("--cells is {}; give two cells' numbers, in digits", fmt::join(arguments.cells, " "));
  const Comparison comparison = compare(arguments.folder, *a, *b);
  std::cout << (arguments.json ? to_json(comparison).dump(2) + "\n" : comparison_lines(comparison));
  return done;
}

/// The study given, or else every learner's own checks.
std::vector<std::pair<std::string, Study>> studies_to_verify(const Arguments& arguments) {
  if (!arguments.study.empty()) return {{arguments.study, Study(arguments.study)}};
  if (!arguments.assignments.empty())
    throw InputError("--set needs a study; name one of those that `cogens show` lists");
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
  for (const auto& [title, study] : studies_to_verify(arguments)) {
    const std::vector<Check> checks =
        verify(arguments.with_changes(study), arguments.options, arguments.agents ? Sample::whole : Sample::usual);
    std::cout << title << '\n';
    for (const Check& check : checks) {
      ++counts[check.status];
      const char* status = check.status == Check::Status::passed   ? "ok"
                           : check.status == Check::Status::failed ? "FAILED"
                                                                   : "skipped";
      std::cout << fmt::format("  {:<8}{:<20} {}\n", status, check.name, check.detail) << std::flush;
    }
  }
  std::cout << fmt::format("verify: {} passed, {} failed, {} skipped\n", counts[Check::Status::passed],
                           counts[Check::Status::failed], counts[Check::Status::skipped]);
  return counts[Check::Status::failed] > 0 ? fault : done;
}

Exit bench_command(const Arguments& arguments) {
  if (arguments.digests) {
    std::cout << bench::digests_text(arguments.options);
    return done;
  }
  if (const auto all = bench::count_workloads(bench::workloads(), arguments.bench_seconds, arguments.options);
      !all.empty()) {
    std::cout << (arguments.json ? counts_json(all) : count_lines(all));
    return std::ranges::all_of(all, &bench::Counted::correct) ? done : fault;
  }
  std::optional<bench::Earlier> earlier;
  if (!arguments.earlier.empty()) earlier.emplace(arguments.earlier);
  const bench::Benchmark benchmark = with_progress_bar(arguments.options, [&](const Options& options) {
    return bench::run_benchmark(bench::workloads(), arguments.bench_seconds, options);
  });
  std::cout << (arguments.json ? benchmark_json(benchmark, earlier) : bench_lines(benchmark, earlier));
  return benchmark.correct() ? done : fault;
}

Exit reproduce_command(const Arguments& arguments) {
  const std::vector<Claim> claims = with_progress_bar(arguments.options, [&](const Options& options) {
    return reproduce(arguments.seconds, arguments.first_seed, options);
  });
  std::cout << (arguments.json ? claims_json(claims) : claim_lines(claims));
  return done;
}

std::string folder_path(const std::string& text) {
  if (text.empty()) throw CLI::ValidationError("the folder's name is empty; is a shell variable unset?");
  return with_home(text);
}

void add_thread_option(CLI::App& command, Arguments& arguments) {
  command.add_option("--threads", arguments.options.threads, "CPU threads (default: all)")
      ->type_name("N")
      ->check(CLI::Range(1, static_cast<int>(max_threads)));
}

CLI::Option* add_set_option(CLI::App& command, Arguments& arguments) {
  return command.add_option("--set", arguments.assignments, "Change a key; VALUE is TOML or a bare word")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_study_options(CLI::App& command, Arguments& arguments, const std::string& agents_help) {
  command.add_option("--agents", arguments.agents, agents_help)->type_name("N");
  command.add_option("--seed", arguments.seed, "The seed, below 2^53")->type_name("S");
  add_set_option(command, arguments);
  add_thread_option(command, arguments);
}

void add_json_flag(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON in place of the tables");
}

void add_backend_options(CLI::App& command, Arguments& arguments) {
  Options& options = arguments.options;
  command.add_option("--backend", options.backend, "auto (default), gpu, cpu or reference")->type_name("NAME");
  command.add_option("--devices", options.devices, "The GPUs to use, as in 0,2 (default: all that are visible)")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--simd", options.simd, "auto (default), avx512, avx2, neon or portable")->type_name("NAME");
  command.add_option("--batch", options.batch, "The most agents in a batch")
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 30));
  add_json_flag(command, arguments);
}

/// Fills any closed standard stream. Otherwise a results file would get its number, and with it what is printed.
void reserve_standard_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // NOLINT(android-cloexec-open)
  }
}

Exit dispatch(int argc, const char* const* argv) {
  reserve_standard_streams();
  Arguments arguments;
  arguments.words.assign(argv + std::min(argc, 1), argv + argc);
  CLI::App app("Ensembles of independent learning agents, with the same results on a GPU and any CPU", "cogens");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  const std::string study_help = "A TOML file, or a name that `cogens show` lists";

  CLI::App& run = *app.add_subcommand("run", "Run a study");
  run.add_option("STUDY", arguments.study, study_help)->required();
  add_study_options(run, arguments, "Agents to run, as in 1e6 or 1_000_000");
  add_backend_options(run, arguments);
  run.add_option("--shard", arguments.shard, "Run only slice I of N, counted from 0, for `merge`")->type_name("I/N");
  run.add_option("--out", arguments.out, "A new or empty folder for the results")
      ->type_name("DIR")
      ->transform(folder_path);

  CLI::App& resume = *app.add_subcommand("resume", "Finish the study in a results folder, or extend it to more agents");
  resume.add_option("DIR", arguments.folder, "A results folder")->required()->transform(folder_path);
  add_study_options(resume, arguments, "Agents to have in all, if more than before");
  add_backend_options(resume, arguments);

  for (CLI::App* command : {&run, &resume})
    command->add_flag("--mpi", arguments.mpi, "Share the work among the ranks of an MPI launcher");

  CLI::App& merge = *app.add_subcommand("merge", "Put a study's shards together");
  merge.add_option("DIR", arguments.folders, "The shards' folders, in any order")->required()->transform(folder_path);
  merge.add_option("--out", arguments.out, "A new or empty folder for the results")
      ->type_name("DIR")
      ->transform(folder_path);
  add_thread_option(merge, arguments);
  add_json_flag(merge, arguments);

  CLI::App& report =
      *app.add_subcommand("report", "Write a page with the findings and figures; needs the Python package");
  report.add_option("DIR", arguments.folder, "A results folder")->required()->transform(folder_path);

  CLI::App& show = *app.add_subcommand("show", "List the built-in studies, or print one as TOML to start from");
  CLI::Option* const name = show.add_option("NAME", arguments.study, study_help);
  add_set_option(show, arguments)->needs(name);
  show.add_flag("--candidates", arguments.candidates, "Print its candidates, as a file for models.file")->needs(name);
  show.add_flag("--keys", arguments.keys, "Print every key, as Markdown");

  CLI::App& replay = *app.add_subcommand("replay", "Print one agent's steps as CSV, checked against its stored record");
  replay.add_option("DIR", arguments.folder, "A results folder")->required()->transform(folder_path);
  replay.add_option("AGENT", arguments.agent, "The agent's number")->required();
  replay.add_option("--cell", arguments.cell, "The cell (default: 0)")->type_name("C");

  CLI::App& compare = *app.add_subcommand("compare", "Give the differences between two cells, with their intervals");
  compare.add_option("DIR", arguments.folder, "A results folder")->required()->transform(folder_path);
  compare.add_option("--cells", arguments.cells, "Two cells; a difference is the second less the first")
      ->type_name("A B")
      ->expected(2)
      ->required();
  add_json_flag(compare, arguments);

  CLI::App& verify = *app.add_subcommand("verify", "Check the fast paths against each other and against the reference");
  verify.add_option("STUDY", arguments.study, study_help + " (default: a suite for every learner)");
  add_study_options(verify, arguments, "Agents to compare (default: the learner's own, mostly 2000)");

  CLI::App& reproduce =
      *app.add_subcommand("reproduce", "Set both papers' figures and claims beside ours, each with a verdict");
  reproduce.add_option("--seconds", arguments.seconds, "About how long to take (default: 60)")
      ->type_name("T")
      ->check(CLI::Range(0.0, 1e6));
  reproduce.add_option("--seed", arguments.first_seed, "The seed, below 2^53")
      ->type_name("S")
      ->check(CLI::Range(u64{0}, (u64{1} << 53) - 1));
  add_json_flag(reproduce, arguments);
  add_thread_option(reproduce, arguments);

  CLI::App& bench = *app.add_subcommand("bench", "Time the standard workloads, and check that their digests are right");
  add_backend_options(bench, arguments);
  add_thread_option(bench, arguments);
  bench.add_option("--seconds", arguments.bench_seconds, "The most time to take (default: 50)")
      ->type_name("T")
      ->check(CLI::Range(0.0, 1e6));
  bench.add_option("--compare", arguments.earlier, "What an earlier --json printed")->type_name("FILE");
  bench.add_flag("--digests", arguments.digests, "Compute the known digests again on the CPU");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : bad_input;
  }
  if (run.parsed()) return run_command(arguments);
  if (resume.parsed()) return resume_command(arguments);
  if (merge.parsed()) return merge_command(arguments);
  if (report.parsed()) return report_command(arguments);
  if (bench.parsed()) return bench_command(arguments);
  if (show.parsed()) return show_command(arguments);
  if (replay.parsed()) return replay_command(arguments);
  if (compare.parsed()) return compare_command(arguments);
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
  } catch (const std::bad_alloc&) {
    std::cerr << "cogens: out of memory; use fewer cells, or lower --threads or --batch, or set curves.enabled=false\n";
    return cli::fault;
  } catch (const std::exception& error) {
    std::cerr << "cogens: " << printable(error.what()) << '\n';
    if (dynamic_cast<const Interrupted*>(&error) != nullptr) return cli::interrupted;
    return dynamic_cast<const InputError*>(&error) != nullptr ? cli::bad_input : cli::fault;
  }
}

// Files as people publish them, and what people type.
#include <algorithm>
#include <regex>

#include "command.hpp"
#include "learners/artas/font.hpp"

namespace cogens::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* cases = COGENS_SOURCE_DIR "/tests/cases/";

std::string run_on(const std::string& file) {
  return "cogens run oldl --agents 8 --set stop.max_epochs=1 --set data.file=" + file;
}

// NAME.clean.csv has the numbers that NAME's file should give. Where it is ambiguous, the first setting that the
// message offers must give them.
TEST_F(Command, UntidyFilesGiveTheCleanDigestOrTheSettingThatDoes) {
  const std::vector<std::string> ambiguous{"sentinel-99",    "station-line",  "wavelength-header",
                                           "mean-sd-footer", "sparse-column", "utf16"};
  const std::regex offer(R"(--set ('[^']*'|[^\s,]*))");
  int files = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(cases)) {
    const fs::path& file = entry.path();
    const std::string name = file.stem();
    if (name.ends_with(".clean") || file.extension() == ".bdf" || name == "fortran-exponent-no-e") continue;
    const Output output = shell(run_on(file));
    ASSERT_EQ(output.status, std::ranges::count(ambiguous, name) > 0 ? 2 : 0) << name << output.err;
    std::smatch setting;
    std::regex_search(output.err, setting, offer);
    EXPECT_EQ(digest(run_on(file) + " " + setting.str()), digest(run_on(cases + name + ".clean.csv"))) << name;
    ++files;
  }
  EXPECT_EQ(files, 28);
  EXPECT_NE(shell(run_on(std::string(cases) + "fortran-exponent-no-e.dat")).err.find(":7: column 2"),
            std::string::npos);
}

TEST_F(Command, DataComeFromAPipeOrTheHomeFolder) {
  scratch.write("home/a.csv", "x,y\n1.5,2\n2.5,7\n4,3\n");
  const std::string expected = digest(run_on("home/a.csv"));
  EXPECT_EQ(digest("HOME=$PWD/home " + run_on("~/a.csv") + " --out=~/out"), expected);
  EXPECT_EQ(digest("cat home/a.csv | " + run_on("/dev/stdin") + " --out piped"), expected);
  EXPECT_EQ(digest("cogens resume piped"), digest("cogens resume home/out"));
  EXPECT_EQ(shell("cat home/a.csv | " + run_on("/dev/stdin") + " --set 'sweep.data.columns=[[1],[2]]'").status, 0);
  EXPECT_EQ(shell("cogens run operant --out ''").status, 2);
}

TEST_F(Command, NumbersAndTablesAreTakenAsTyped) {
  const std::string start = "cogens run operant --agents 9 ";
  const std::string expected = digest(start + "--seed 7 --set 'bandit.means=[0.8,0.6]'");
  EXPECT_EQ(digest(start + "--seed 007 --set 'bandit.means=[.8, .6]'"), expected);
  EXPECT_EQ(digest(start + "--seed 7 --set 'bandit.rewards=[1,0]' --set 'bandit.probabilities=[[.8,.2],[.6,.4]]'"),
            expected);
  EXPECT_NE(shell(start + "--set data.file=a.csv").err.find("not a key of operant, but of oldl"), std::string::npos);
}

TEST_F(Command, RunningOutOfMemoryOrThreadsSaysWhatToLower) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer needs more address space than the limits allow";
#endif
  const Output memory =
      shell("ulimit -v 100000; timeout 60 cogens run operant --threads 1 --set 'sweep.seed={from=1,to=1e5,count=1e5}'");
  EXPECT_NE(memory.err.find("out of memory; use fewer cells"), std::string::npos) << memory.err;
  const Output threads = shell("ulimit -v 4000000; ulimit -s 1000000; cogens run operant --agents 1e7 --threads 100");
  EXPECT_NE(threads.err.find("lower --threads"), std::string::npos) << threads.err;
}

TEST(StudyFile, PastALimitIsRefused) {
  const Scratch scratch;
  std::string nested;
  std::string wide = "[sweep]\n";
  for (int i = 0; i < 40'000; ++i) {
    nested += "\"a,\".";
    wide += "k" + std::to_string(i) + " = { from = 1, to = 2, count = 100000 }\n";
  }
  EXPECT_TRUE(refuses([&] { Study(scratch.write("s.toml", nested + "a=1")); }, {"s.toml:1", "nested"}));
  EXPECT_TRUE(refuses([&] { Study(scratch.write("s.toml", wide)); }, {"limit is 100000"}));
}

TEST(StudyFile, HasLettersBeyondAsciiOnlyInQuotesAndComments) {
  const Scratch scratch;
  const auto word_of = [](const Study& study) { return study.settings().at("puzzle.word").value; };
  for (const std::string quoted : {"'é'", R"("é")", R"("""é""")", "'''é'''"})
    EXPECT_EQ(word_of(Study(scratch.write("s.toml", "\uFEFF# é\nx = ''\npuzzle.word = " + quoted))), Value("é"));
  EXPECT_EQ(word_of(Study().assign("puzzle.word=é")), Value("é"));
  EXPECT_TRUE(refuses([&] { Study(scratch.write("s.toml", "\npuzzle.word = “é”")); }, {"s.toml:2", "plain", "quotes"}));
  EXPECT_TRUE(refuses([&] { Study(scratch.write("s.toml", "\n[!sweep]")); }, {"s.toml:2"}));
}

TEST(StoredPoints, AreUsedInPlaceOfTheFileAndAreChecked) {
  const Scratch scratch;
  const std::string file = scratch.write("a.csv", "id,x,y\n1,1.5,2\n2,2.5,7\n3,4,3\n");
  const Result first =
      run(study("oldl", {"agents=8", "stop.max_epochs=1", "data.file=" + file}), {.out = scratch / "out"});
  const auto is_points = [](const fs::path& path) { return path.extension() == ".points"; };
  const fs::path points = *std::find_if(fs::directory_iterator(scratch / "out"), {}, is_points);
  EXPECT_TRUE(findings(resume(scratch / "out")) == findings(first));
  fs::resize_file(points, fs::file_size(points) - 8);
  std::ostringstream csv;
  EXPECT_TRUE(refuses([&] { replay(scratch / "out", 0, csv); }, {".points", "damaged"}));
  EXPECT_TRUE(refuses([&] { resume(scratch / "out"); }, {".points", "damaged"}));
}

TEST(Sweep, CellsThatShareAFileHaveTheirOwnScores) {
  const Assignments keys{"agents=8", "stop.max_epochs=1", std::string("data.file=") + cases + "footer.csv"};
  Assignments swept = keys;
  swept.insert(swept.end(), {"sweep.learning.rate=[2e-6,1e-5,0.01]", "sweep.models.scale=[1.25,2]"});
  for (const CellResult& cell : run(study("oldl", swept)).cells) {
    Study alone = study("oldl", keys);
    for (const auto& [key, value] : cell.parameters) alone.set(key, value);
    Result result = run(alone);
    const std::string expected = findings(result);
    result.cells[0].theory = cell.theory;
    EXPECT_TRUE(findings(result) == expected);
    EXPECT_EQ(result.digest, cell.digest);
  }
}

TEST(Font, ItsCharsetIsHonouredAndItMayLackOnlyItsLastLine) {
  const std::string latin2 = read_text(std::string(cases) + "latin2.bdf");
  const std::size_t ink = read_bdf("f", read_text(std::string(cases) + "latin2.clean.bdf"), U"Ł").at(U'Ł').size();
  EXPECT_EQ(read_bdf("f", latin2, U"Ł").at(U'Ł').size(), ink);
  EXPECT_TRUE(read_bdf("f", latin2, U"£").empty());
  EXPECT_EQ(read_bdf("f", latin2.substr(0, latin2.find("ENDFONT")), U"AŁ").size(), 2);
  EXPECT_TRUE(refuses([&] { read_bdf("f", latin2.substr(0, latin2.rfind("STARTCHAR")), U"A"); }, {"cut short"}));
  EXPECT_TRUE(
      refuses([&] { read_bdf("f", std::regex_replace(latin2, std::regex("ISO8859"), "Own"), U"Ł"); }, {"Own-2"}));
}

}  // namespace
}  // namespace cogens::test

#include <fmt/format.h>

#include <random>

#include "study/data_set.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

using Names = std::vector<std::string>;

DataSet read(const std::string& text, const Names& columns = {}) { return read_data_set("f.csv", text, columns); }

testing::AssertionResult refused(const std::string& text, const Names& words, const Names& columns = {}) {
  return refuses([&] { read(text, columns); }, words);
}

constexpr const char* clean = "x,y\n1.5,-20\n2.25,7\n4,13\n";

TEST(DataFile, IsStandardised) {
  const DataSet data = read("x\n2\n4\n4\n4\n5\n5\n7\n9\n");
  EXPECT_EQ(data.means, std::vector{5.0});
  EXPECT_EQ(data.sds, std::vector{2.0});
  EXPECT_EQ(data.points.at(0, 0), -1.5);
}

TEST(DataFile, OriginAndUnitsDoNotMatter) {
  const std::vector<double> expected = read("x\n2\n4\n9\n").points.values;
  for (const std::string text : {"x\n1000000000002\n1000000000004\n1000000000009\n", "x\n2e300\n4e300\n9e300\n",
                                 "x\n2e-300\n4e-300\n9e-300\n"}) {
    for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(read(text).points.values[i], expected[i], 1e-15);
  }
}

TEST(DataFile, AsPeopleSaveItGivesTheCleanFilesPoints) {
  for (const std::string text : {
           "\uFEFFx,y\r\n1.5,-20\r\n2.25,7\r\n4,13",
           "x,y\r1.5,-20\r2.25,7\r4,13\r",
           "x;y\n1,5;-20\n2,25;7\n4;13\n",
           "sep=;\nx;y\n1.5;-20\n2.25;7\n4;13\n",
           "x\ty\n1.5\t\u221220\n2.25\t+7\n4\t1.3e1\n",
           "  x     y\n 1,5   -20\n2,25     7\n   4    13\n",
           "# x y\n1.5 -20\n2.25 7\n# a remark\n4 13\n",
           "\"x\",\"y\"\n\"1,5\",\"-20\"\n\"2,25\", \"7\"\n4 , 13\n",
           "Heights in 2020,\n,\nx,y\n\n1.5,-20\n,\n2.25,7\n4,13\n\n",
           "x,y,\n1.5,-20,\n2.25,7,\n4,13,\n",
           "x,y\n1.5,-20,\n2.25,7,\n4,13,\n",
           "rownames,x,y\n7,1.5,-20\n3,2.25,7\n9,4,13\n",
           ",x,y\n0,1.5,-20\n1,2.25,7\n2,4,13\n",
           "\"x\" \"y\"\n\"1\" 1.5 -20\n\"2\" 2.25 7\n\"3\" 4 13\n",
           "index,x,y\n1,1.5,-20\n2,2.25,7\n3,4,13\n",
           "x,note,y,year\n1.5,\"a, \"\"b\"\"\nc\",-20,2020\n2.25,,7,2020\n4,d,13,NA\n",
           "x,y\nNA,NA\n1.5,-20\n2.25,7\n,3\n4,13\n5,NaN\n#N/A,1\n",
       }) {
    const DataSet data = read(text);
    EXPECT_EQ(data.points.values, read(clean).points.values) << text;
    EXPECT_EQ(data.report.columns, (Names{"x", "y"})) << text;
  }
}

TEST(DataFile, WithoutNames) {
  EXPECT_EQ(read(",0,1\n0,1.5,-20\n1,2.25,7\n").report.columns, (Names{"0", "1"}));
  EXPECT_EQ(read("1.5,-20\n2.25,7\n4,13\n").points.values, read(clean).points.values);
  EXPECT_EQ(read("1.5,-20\n2.25,7\n4,13\n").report.columns, (Names{"1", "2"}));
  EXPECT_EQ(read(",0,1\n0,1.5,-20\n1,2.25,7\n2,4,13\n").points.values, read(clean).points.values);
  EXPECT_EQ(read("0,1\n1.5,-20.0\n2.25,7.0\n4.0,13.0\n").points.values, read(clean).points.values);
  EXPECT_EQ(read("x\n1,5\n2,25\n4,5\n").points.values, read("x\n1.5\n2.25\n4.5\n").points.values);
}

TEST(DataFile, NamesInOtherScriptsAreNotFormattedNumbers) {
  EXPECT_EQ(read("σ1,σ2\n1.5,-20\n2.25,7\n4,13\n").report.columns, (Names{"σ1", "σ2"}));
  EXPECT_EQ(read("列1,列2\n1.5,-20\n2.25,7\n4,13\n").report.columns, (Names{"列1", "列2"}));
  EXPECT_TRUE(refused("x,y,z\n1,€5,3\n2,€7,1\n7,€9,5\n", {"f.csv:2", "formatted"}));
  EXPECT_TRUE(refused("x;y;z\n1;5\u202F000\u00A0£;3\n2;7\u202F000\u00A0£;1\n", {"f.csv:2", "formatted"}));
}

TEST(DataFile, SaysWhatItLeftOut) {
  const DataReport report = read("rownames,kind,x,y,year\n1,a,1.5,-20,2020\n2,b,NA,7,2020\n3,c,4,13,2020\n").report;
  EXPECT_EQ(report.rows, 2);
  EXPECT_EQ(report.rows_left_out, 1);
  EXPECT_EQ(report.notes, (Names{"left out as text: kind", "left out as row labels: rownames",
                                 "left out as constant or empty: year"}));
}

TEST(DataFile, ChosenColumnsComeInTheirOrderAndOthersDropNoRows) {
  const DataSet data = read("y,z,x\n-20,NA,1.5\n7,oops,2.25\n13,1,4\n", {"x", "y"});
  EXPECT_EQ(data.points.values, read(clean).points.values);
}

TEST(DataFile, MistakesAndAmbiguitiesNameTheLine) {
  EXPECT_TRUE(refused("x,y\n1,2\n3,4\n5,abc\n", {"f.csv:4", "column y", "abc"}));
  EXPECT_TRUE(refused("x,y\n1,2x\n3,4\n5,6\n", {"f.csv:2", "2x"}));
  EXPECT_TRUE(refused("x,y\n1,2\n3,inf\n5,6\n", {"f.csv:3", "infinite"}));
  EXPECT_TRUE(refused("x,y\n1,1e999\n3,4\n5,6\n", {"f.csv:2", "out of range"}));
  EXPECT_TRUE(refused("x,y\n1,2\n3,4\n5\n", {"f.csv:4", "1 cells"}));
  EXPECT_TRUE(refused("x,y\n1,2\n3,4,5\n6,7\n", {"f.csv:3", "3 cells"}));
  EXPECT_TRUE(refused("x,y\n1,2\n3,4\n5,\"6\n", {"f.csv:4", "quote"}));
  EXPECT_TRUE(refused("x;y\n999;2\n1,234;4\n", {"f.csv:3", "thousands"}));
  EXPECT_TRUE(refused("x;y\n999;2,5\n1.234;4\n", {"f.csv:3", "thousands"}));
  EXPECT_TRUE(refused("x,y,z\n1,5%,3\n2,7%,1\n7,9%,5\n", {"f.csv:2", "formatted"}));
  EXPECT_TRUE(refused("who,x\na,1\nb,5\nTotal,6\n", {"f.csv:4", "summary"}));
  EXPECT_TRUE(refused("1,5\n2,25\n4,5\n", {"f.csv:1", "header"}));
}

TEST(DataFile, NothingToLearnFromIsRefused) {
  EXPECT_TRUE(refused("", {"no column of numbers"}));
  EXPECT_TRUE(refused("x,y\n", {"no column of numbers"}));
  EXPECT_TRUE(refused("x,y\n1,2\n1,2\n", {"vary"}));
  EXPECT_TRUE(refused("x,y\n1,NA\n2,NA\nNA,3\nNA,4\n", {"0 complete rows"}));
  EXPECT_TRUE(refused(std::string("\xFF\xFEx\0,\0y\0", 8), {"UTF-8"}));
  EXPECT_TRUE(refused(clean, {"\"z\"", R"(["x", "y"])"}, {"z"}));
  EXPECT_TRUE(refused(fmt::format("{}\n{}\n", fmt::join(std::vector(17, 2), ","), fmt::join(std::vector(17, 5), ",")),
                      {"at most 16"}));
}

// A property test: any text gives finite points or an InputError.
TEST(DataFile, SurvivesRandomEdits) {
  std::mt19937 engine(1);
  const std::string alphabet = ",;\t \"\n\r#.e-019xNA\xC2\xA0";
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string text = "id,x,y\n1,1.5,-20\n2,2.25,7\n3,4,13\n";
    for (auto edits = engine() % 6; edits > 0; --edits)
      text.replace(engine() % text.size(), engine() % 3, 1, alphabet[engine() % alphabet.size()]);
    try {
      for (const double x : read(text).points.values) ASSERT_TRUE(std::isfinite(x)) << text;
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_TRUE(std::string(error.what()).starts_with("f.csv")) << text;
    }
  }
  EXPECT_GT(accepted, 3000);
}

}  // namespace
}  // namespace cogens::test

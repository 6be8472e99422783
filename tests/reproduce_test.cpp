// `reproduce`: its rules, and its verdicts against those of the independent implementation.
#include <algorithm>
#include <numeric>

#include "reproduce/lab.hpp"
#include "statistics/estimates.hpp"
#include "support.hpp"

namespace cogens::test {
namespace {

TEST(Reproduce, AFigureAgreesUnlessItIsInATailOfOurs) {
  std::vector<double> values(2000);
  std::iota(values.begin(), values.end(), 1);
  const Samples samples(values, 2, Samples::most);  // 2, 4, ..., 2000
  EXPECT_TRUE(samples.agree_with(12) && samples.agree_with(1990));
  EXPECT_FALSE(samples.agree_with(10) || samples.agree_with(1992));
  EXPECT_FALSE(Samples({}, 2, Samples::mean).agree_with(0));
  EXPECT_TRUE(agrees(share_of(90, 100), 50, 50));   // 0.9^50 is 0.00515
  EXPECT_FALSE(agrees(share_of(89, 100), 50, 50));  // and 0.89^50 is 0.0029
}

TEST(Reproduce, GivesTheIndependentVerdicts) {
  const std::vector<Claim> claims = reproduce(0);
  for (const auto& [claim, expected] :
       std::vector<std::pair<std::string, std::string>>{{"OL-DL picks diag", "calibrated"},
                                                        {"Sequential DL picks full", "reproduced"},
                                                        {"Sequential DL picks diag", "not reproduced"},
                                                        {"Table 1: OL-DL epochs, mean", "not reproduced"},
                                                        {"Table 1: sequential DL epochs, mean", "not reproduced"},
                                                        {"Both need", "not reproduced"},
                                                        {"Fig. 4: reward", "reproduced"},
                                                        {"Eq. 26: the least", "not reproduced"},
                                                        {"Eq. 26: the same", "reproduced"},
                                                        {"The correct parameters", "not reproduced"},
                                                        {"Appendix 2", "not reproduced"},
                                                        {"Trials, mean", "calibrated"},
                                                        {"Table 1: most iterations in 35, B", "calibrated"},
                                                        {"Table 1: associated, B", "not reproduced"},
                                                        {"Eq. 18", "reproduced"},
                                                        {"Wr does", "not reproduced"},
                                                        {"Fig. 2: patterns, as ρ", "reproduced"},
                                                        {"Fig. 3", "not reproduced"},
                                                        {"Fig. 4: shared", "not reproduced"}}) {
    const auto found = std::ranges::find_if(claims, [&](const Claim& one) { return one.claim.starts_with(claim); });
    ASSERT_NE(found, claims.end()) << claim;
    EXPECT_EQ(found->verdict, expected) << claim;
  }
}

}  // namespace
}  // namespace cogens::test

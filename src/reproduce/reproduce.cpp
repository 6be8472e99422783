#include "cogens/numerics/float_environment.hpp"
#include "reproduce/lab.hpp"

namespace cogens {

std::vector<Claim> reproduce(double seconds, std::uint64_t seed, const Options& options) {
  const DefaultFloatEnvironment environment;
  Lab lab(seconds, oldl_weights + artas_weights, seed, options);
  std::vector<Claim> claims = oldl_claims(lab);
  for (Claim& claim : artas_claims(lab)) claims.push_back(std::move(claim));
  return claims;
}

}  // namespace cogens

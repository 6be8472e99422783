#include "results/ledger.hpp"

#include "results/codec.hpp"

namespace cogens {

CellLedger Ledger::read(std::size_t cell) const {
  if (const auto found = open_.find(cell); found != open_.end()) return found->second;
  return packed_.at(cell).empty() ? CellLedger{} : decode<CellLedger>(packed_[cell]);
}

std::string Ledger::bytes(std::size_t cell) const {
  if (const auto found = open_.find(cell); found != open_.end()) return encode(found->second);
  return packed_.at(cell).empty() ? encode(CellLedger{}) : packed_[cell];
}

CellLedger& Ledger::open(std::size_t cell) {
  const auto found = open_.find(cell);
  return found != open_.end() ? found->second : open_.emplace(cell, read(cell)).first->second;
}

void Ledger::close(std::size_t cell) {
  packed_.at(cell) = bytes(cell);
  packed_[cell].shrink_to_fit();
  open_.erase(cell);
}

void Ledger::append(const CellLedger& cell) { packed_.emplace_back(encode(cell)).shrink_to_fit(); }

}  // namespace cogens

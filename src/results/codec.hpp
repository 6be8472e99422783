// The bytes of checkpoints and MPI messages. A whole number is a LEB128 varint, a double its bits, a container its size
// and items, and a struct the members that its `fields` function lists. Changing those lists changes the format.
#pragma once

#include <bit>
#include <tuple>

#include "results/format.hpp"
#include "statistics/cell_ledger.hpp"

namespace cogens {

inline auto fields(Moments& x) { return std::tie(x.sum, x.squares); }
inline auto fields(Example& x) { return std::tie(x.agent, x.digest); }
inline auto fields(OutcomeTally& x) { return std::tie(x.count, x.examples); }
inline auto fields(MarkTally& x) { return std::tie(x.running, x.quantities); }
inline auto fields(FitTally::Best& x) { return std::tie(x.sound, x.likelihood, x.agent, x.record); }
inline auto fields(FitTally& x) { return std::tie(x.finalists, x.best, x.optima); }
inline auto fields(PhaseTally& x) { return std::tie(x.time_bins, x.leaders); }
inline auto fields(WorstState& x) { return std::tie(x.drift, x.agent, x.step); }
inline auto fields(Tally& x) {
  return std::tie(x.agents, x.outcomes, x.record, x.time_bins, x.marks, x.groups, x.fits);
}
/// What format 2 added to a struct.
inline auto later_fields(Tally& x) {
  return std::tie(x.first_passed, x.arrivals, x.phases, x.trial_sum, x.worst_state);
}
inline auto fields(Span& x) { return std::tie(x.from, x.to); }
inline auto fields(Account& x) { return std::tie(x.done.spans, x.tally); }
inline auto fields(CellLedger& x) { return std::tie(x.accounts); }
inline auto later_fields(CellLedger& x) { return std::tie(x.settled); }
inline auto fields(Shard& x) { return std::tie(x.index, x.count); }
inline auto fields(Study::Setting& x) { return std::tie(x.value, x.origin, x.directory, x.bare_word, x.may_lapse); }
inline auto later_fields(Study::Setting& x) { return std::tie(x.graph); }
inline auto fields(Study::Axis& x) { return std::tie(x.key, x.values); }
inline auto fields(Study::Variant& x) { return std::tie(x.name, x.changes); }

template <class T>
concept WholeNumber = std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, u128>;

template <class T>
concept HasFields = requires(T& x) { fields(x); };

template <class T>
concept TupleLike = requires { sizeof(std::tuple_size<T>); };

class Encoder {
 public:
  std::string bytes;

  template <WholeNumber T>
  void put(T number) {
    auto rest = static_cast<std::conditional_t<std::is_same_v<T, u128>, u128, u64>>(number);
    for (; rest >= 0x80; rest >>= 7) bytes.push_back(static_cast<char>(rest | 0x80));
    bytes.push_back(static_cast<char>(rest));
  }

  void put(double number) { put(std::bit_cast<u64>(number)); }
  void put(const std::filesystem::path& path) { put(path.string()); }
  void put(const std::shared_ptr<const std::string>& text) { put(text ? *text : std::string()); }
  void put(const Study& study) { put(std::tie(study.settings(), study.axes(), study.variants())); }

  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }

  template <std::ranges::sized_range T>
    requires(!TupleLike<T>)
  void put(const T& items) {
    put(items.size());
    for (const auto& item : items) put(item);
  }

  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }

  template <class... T>
  void put(const std::variant<T...>& item) {
    put(item.index());
    std::visit([&](const auto& held) { put(held); }, item);
  }

  template <TupleLike T>
  void put(const T& members) {
    std::apply([&](const auto&... member) { (put(member), ...); }, members);
  }

  template <HasFields T>
  void put(const T& object) {
    T& members = const_cast<T&>(object);
    put(fields(members));
    if constexpr (requires { later_fields(members); }) put(later_fields(members));
  }
};

class BadBytes : public std::runtime_error {
 public:
  BadBytes() : std::runtime_error("the bytes are not what cogens wrote") {}
};

/// Containers grow as their items are read, so a false size costs no memory.
class Decoder {
 public:
  Decoder(std::string_view bytes, long format) : rest_(bytes), format_(format) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  template <class T>
  T take() {
    T item{};
    get(item);
    return item;
  }

 private:
  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) throw BadBytes();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <WholeNumber T>
  void get(T& number) {
    u128 value = 0;
    for (int shift = 0; shift < 128; shift += 7) {
      const auto byte = static_cast<unsigned char>(take_bytes(1).front());
      value |= u128{byte & 0x7FU} << shift;
      number = static_cast<T>(value);
      if (byte < 0x80) return;
    }
    throw BadBytes();
  }

  void get(double& number) { number = std::bit_cast<double>(take<u64>()); }
  void get(std::string& text) { text = take_bytes(take<std::size_t>()); }
  void get(std::filesystem::path& path) { path = take<std::string>(); }

  void get(std::shared_ptr<const std::string>& text) {
    if (auto taken = take<std::string>(); !taken.empty()) text = std::make_shared<const std::string>(std::move(taken));
  }

  void get(Study& study) {
    study = std::make_from_tuple<Study>(
        take<std::tuple<Study::Table, std::vector<Study::Axis>, std::vector<Study::Variant>>>());
  }

  template <class T>
  void get(std::vector<T>& items) {
    for (auto count = take<std::size_t>(); count > 0; --count) get(items.emplace_back());
  }

  template <class K, class V, class Order>
  void get(std::map<K, V, Order>& items) {
    for (auto count = take<std::size_t>(); count > 0; --count) items.insert(take<std::pair<K, V>>());
  }

  template <class T>
  void get(std::optional<T>& item) {
    if (take<bool>()) get(item.emplace());
  }

  template <class... T>
  void get(std::variant<T...>& item) {
    auto index = take<std::size_t>();
    if (index >= sizeof...(T)) throw BadBytes();
    ((index-- == 0 ? get(item.template emplace<T>()) : void()), ...);
  }

  template <TupleLike T>
  void get(T& members) {
    std::apply([&](auto&... member) { (get(member), ...); }, members);
  }

  template <HasFields T>
  void get(T& object) {
    auto members = fields(object);
    get(members);
    if constexpr (requires { later_fields(object); }) {
      auto later = later_fields(object);
      if (format_ > 1) get(later);
    }
  }

  std::string_view rest_;
  long format_;
};

template <class T>
std::string encode(const T& item) {
  Encoder encoder;
  encoder.put(item);
  return std::move(encoder.bytes);
}

/// Throws BadBytes.
template <class T>
T decode(std::string_view bytes, long format = folder_format::version) {
  Decoder decoder(bytes, format);
  T item = decoder.take<T>();
  if (!decoder.at_end()) throw BadBytes();
  return item;
}

}  // namespace cogens

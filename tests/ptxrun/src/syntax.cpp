#include "syntax.hpp"

#include <bit>
#include <cctype>
#include <cstdlib>

namespace ptxrun {
namespace {

using std::string_view;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool in_word(char c) { return std::isalnum(static_cast<u8>(c)) || c == '_' || c == '$' || c == '%'; }

/// A word is a name, a number, a whole opcode (ld.global.u32) or one directive (.align).
class Tokens {
 public:
  explicit Tokens(string_view text) : rest_(text) { advance(); }

  string_view peek() const { return token_; }
  bool done() const { return token_.empty(); }

  string_view take() {
    if (done()) fail("more text");
    const string_view taken = token_;
    advance();
    return taken;
  }

  bool accept(string_view token) { return token_ == token && (advance(), true); }

  void expect(string_view token) {
    if (!accept(token)) fail(token);
  }

  u64 take_number() {
    if (done() || !is_digit(token_[0])) fail("a number");
    return std::strtoull(take().data(), nullptr, 0);
  }

  void skip_past(string_view token) {
    while (take() != token) continue;
  }

  /// Drops the rest of the line on which `token` lies.
  void skip_line_of(string_view token) {
    rest_ = {token.data(), rest_.end()};
    skip_to("\n");
    advance();
  }

  /// From the current { to its }.
  string_view take_braces() {
    const char* begin = token_.data();
    for (int depth = 1; depth > 0; rest_.remove_prefix(1)) {
      if (rest_.starts_with("//")) skip_to("\n");
      if (rest_.empty()) fail("}");
      depth += (rest_[0] == '{') - (rest_[0] == '}');
    }
    const string_view braces(begin, rest_.data());
    advance();
    return braces;
  }

  [[noreturn]] void fail(string_view wanted) const {
    fatal("cannot parse PTX: expected " + std::string(wanted) + " at '" + std::string(token_) +
          std::string(rest_.substr(0, 80)) + "'");
  }

 private:
  void skip_to(string_view end) { rest_.remove_prefix(std::min(rest_.find(end), rest_.size())); }

  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        skip_to("\n");
      } else if (rest_.starts_with("/*")) {
        skip_to("*/");
        rest_.remove_prefix(std::min<std::size_t>(2, rest_.size()));
      } else if (std::isspace(static_cast<u8>(rest_[0]))) {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  void advance() {
    skip_blanks();
    std::size_t size = rest_.empty() ? 0 : 1;
    if (size > 0 && rest_[0] == '"') {
      size = rest_.find('"', 1) + 1;
    } else if (size > 0 && (in_word(rest_[0]) || rest_[0] == '.')) {
      while (size < rest_.size()) {
        const bool colons = rest_.substr(size, 2) == "::";
        if (!colons && !in_word(rest_[size]) && (rest_[size] != '.' || rest_[0] == '.')) break;
        size += colons ? 2 : 1;
      }
    }
    token_ = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  string_view rest_, token_;
};

Operand parse_number(Tokens& tokens) {
  using enum Operand::Kind;
  const bool minus = tokens.accept("-");
  const string_view word = tokens.take();
  if (!is_digit(word[0])) tokens.fail("a number");
  const char radix = word.size() > 2 && word[0] == '0' ? std::tolower(word[1]) : 0;
  Operand number{integer};
  if (radix == 'f' || radix == 'd') {
    number.kind = radix == 'f' ? f32 : f64;
    number.value = std::strtoull(word.data() + 2, nullptr, 16) ^ u64 { minus } << (radix == 'f' ? 31 : 63);
  } else if (word.find('.') != string_view::npos) {
    number.kind = f64;
    number.value = std::bit_cast<u64>(std::strtod(word.data(), nullptr)) ^ u64 { minus } << 63;
  } else {
    number.value = radix == 'b' ? std::strtoull(word.data() + 2, nullptr, 2) : std::strtoull(word.data(), nullptr, 0);
    if (minus) number.value = -number.value;
  }
  return number;
}

std::vector<Operand> parse_operands(Tokens& tokens, string_view end);

Operand parse_operand(Tokens& tokens) {
  using enum Operand::Kind;
  if (tokens.accept("{")) return {.kind = list, .parts = parse_operands(tokens, "}")};
  if (tokens.accept("(")) return {.kind = list, .parts = parse_operands(tokens, ")")};
  if (tokens.accept("[")) {
    Operand inside = parse_operands(tokens, "]").at(0);
    inside.kind = address;
    return inside;
  }
  if (tokens.peek() == "-" || (!tokens.done() && is_digit(tokens.peek()[0]))) return parse_number(tokens);
  Operand operand{.negated = tokens.accept("!"), .name = tokens.take()};
  if (operand.name == "generic" && tokens.accept("(")) operand = parse_operands(tokens, ")").at(0);
  if (tokens.accept("+") || tokens.peek() == "-") operand.value = parse_number(tokens).value;
  if (tokens.accept("|")) return {.kind = pair, .parts = {operand, parse_operand(tokens)}};
  return operand;
}

std::vector<Operand> parse_operands(Tokens& tokens, string_view end) {
  std::vector<Operand> operands;
  while (!tokens.accept(end)) {
    if (!operands.empty()) tokens.expect(",");
    operands.push_back(parse_operand(tokens));
  }
  return operands;
}

bool starts_declaration(string_view token) { return token.starts_with('.') && space_named(token.substr(1)); }

/// The directives before the name of a variable, which is given the size of one element.
Variable parse_attributes(Tokens& tokens) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the caller has seen that it is one
  Variable variable{.space = space_named(tokens.take().substr(1)).value()};
  u32 elements = 1;
  bool of_pointee = false;
  while (tokens.peek().starts_with('.')) {
    const string_view word = tokens.take().substr(1);
    if (word == "align") {
      const u32 alignment = tokens.take_number();
      if (!of_pointee) variable.alignment = alignment;
    } else if (word == "ptr") {
      of_pointee = true;
    } else if (word == "v2" || word == "v4") {
      elements = word[1] - '0';
    } else if (const auto type = type_named(word)) {
      variable.type = *type;
    } else if (!space_named(word)) {
      tokens.fail("a known attribute in place of ." + std::string(word));
    }
  }
  variable.size = elements * variable.type.bits / 8;
  variable.alignment = std::max<u32>(variable.alignment, variable.size);
  return variable;
}

Variable parse_declarator(Tokens& tokens, Variable variable) {
  variable.name = tokens.take();
  variable.numbered = tokens.accept("<");
  if (variable.numbered) tokens.skip_past(">");
  while (tokens.accept("[")) {
    variable.size *= tokens.peek() == "]" ? 0 : tokens.take_number();
    tokens.expect("]");
  }
  if (tokens.accept("="))
    variable.initial = tokens.accept("{") ? parse_operands(tokens, "}") : std::vector{parse_operand(tokens)};
  return variable;
}

std::vector<Variable> parse_declaration(Tokens& tokens) {
  const Variable attributes = parse_attributes(tokens);
  std::vector<Variable> variables;
  do variables.push_back(parse_declarator(tokens, attributes));
  while (tokens.accept(","));
  tokens.expect(";");
  return variables;
}

std::vector<Variable> parse_parameters(Tokens& tokens) {
  std::vector<Variable> parameters;
  if (!tokens.accept("(")) return parameters;
  while (!tokens.accept(")")) {
    parameters.push_back(parse_declarator(tokens, parse_attributes(tokens)));
    tokens.accept(",");
  }
  return parameters;
}

std::array<u32, 3> parse_shape(Tokens& tokens) {
  std::array<u32, 3> shape{1, 1, 1};
  for (u32& extent : shape) {
    extent = tokens.take_number();
    if (!tokens.accept(",")) break;
  }
  return shape;
}

Function parse_function(Tokens& tokens) {
  Function function;
  function.results = parse_parameters(tokens);
  function.name = tokens.take();
  function.parameters = parse_parameters(tokens);
  while (tokens.peek() != "{") {
    const string_view word = tokens.take();
    if (word == ";") return function;
    if (word == ".pragma") tokens.skip_past(";");
    if (word == ".reqntid") function.required_threads = parse_shape(tokens);
    if (word == ".maxntid") {
      const auto [x, y, z] = parse_shape(tokens);
      function.max_threads = x * y * z;
    }
  }
  function.body = tokens.take_braces();
  return function;
}

Statement parse_label_or_instruction(Tokens& tokens, SourceLine source) {
  Statement statement{.source = source};
  const char* begin = tokens.peek().data();
  if (tokens.accept("@")) statement.guard = Operand{.negated = tokens.accept("!"), .name = tokens.take()};
  statement.name = tokens.take();
  if (!tokens.accept(":")) {
    statement.operands = parse_operands(tokens, ";");
    const string_view through_end(begin, tokens.peek().data());
    statement.text = through_end.substr(0, through_end.find(';'));
  } else if (tokens.accept(".branchtargets")) {
    statement.kind = Statement::Kind::branch_targets;
    statement.operands = parse_operands(tokens, ";");
  } else {
    statement.kind = Statement::Kind::label;
  }
  return statement;
}

std::vector<Statement> parse_scope(Tokens& tokens, SourceLine& source) {
  std::vector<Statement> body;
  tokens.expect("{");
  while (!tokens.accept("}")) {
    const string_view word = tokens.peek();
    if (word == "{") {
      body.push_back({.kind = Statement::Kind::scope, .body = parse_scope(tokens, source)});
    } else if (tokens.accept(".loc")) {
      source = {static_cast<u32>(tokens.take_number()), static_cast<u32>(tokens.take_number())};
      tokens.skip_line_of(word);
    } else if (word == ".pragma" || word == ".callprototype" || word == ";") {
      tokens.skip_past(";");
    } else if (starts_declaration(word)) {
      for (const Variable& variable : parse_declaration(tokens))
        body.push_back({.kind = Statement::Kind::declaration, .variable = variable});
    } else {
      body.push_back(parse_label_or_instruction(tokens, source));
    }
  }
  return body;
}

}  // namespace

std::optional<Type> type_named(string_view name) {
  if (name == "pred") return predicate;
  if (name.size() < 2 || string_view("busf").find(name[0]) == string_view::npos) return std::nullopt;
  const string_view size = name.substr(1);
  const u32 bits = size == "8"     ? 8
                   : size == "16"  ? 16
                   : size == "32"  ? 32
                   : size == "64"  ? 64
                   : size == "128" ? 128
                                   : 0;
  return bits == 0 ? std::nullopt : std::optional(Type{name[0], bits});
}

std::optional<Space> space_named(string_view name) {
  if (name == "global") return Space::global;
  if (name == "const") return Space::constant;
  if (name == "shared" || name == "shared::cta") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::parameter;
  if (name == "reg") return Space::registers;
  return std::nullopt;
}

u64 literal_bits(const Operand& number, Type type) {
  using enum Operand::Kind;
  if (type.kind == 'p') return number.value != 0;
  if (!type.is_float() || number.kind == (type.is_wide() ? f64 : f32)) return number.value;
  const double value = number.kind == integer ? static_cast<double>(static_cast<s64>(number.value))
                       : number.kind == f32   ? std::bit_cast<float>(static_cast<u32>(number.value))
                                              : std::bit_cast<double>(number.value);
  return type.is_wide() ? std::bit_cast<u64>(value) : std::bit_cast<u32>(static_cast<float>(value));
}

Syntax parse_module(string_view text) {
  Syntax syntax;
  for (Tokens tokens(text); !tokens.done();) {
    if (starts_declaration(tokens.peek())) {
      for (const Variable& variable : parse_declaration(tokens)) syntax.variables[variable.name] = variable;
      continue;
    }
    const string_view word = tokens.take();
    if (word == ".entry" || word == ".func") {
      const Function function = parse_function(tokens);
      if (!function.body.empty()) syntax.functions[function.name] = function;
    } else if (word == ".file") {
      const u32 index = tokens.take_number();
      const string_view quoted = tokens.peek();
      syntax.files[index] = quoted.substr(1, quoted.size() - 2);
      tokens.skip_line_of(word);
    } else if (word == ".version" || word == ".target" || word == ".address_size" || word == ".pragma") {
      tokens.skip_line_of(word);
    } else if (word == ".section") {
      tokens.take();
      tokens.take_braces();
    } else if (word != ".visible" && word != ".extern" && word != ".weak" && word != ".common") {
      tokens.fail("a known directive in place of " + std::string(word));
    }
  }
  return syntax;
}

std::vector<Statement> parse_body(const Function& function) {
  Tokens tokens(function.body);
  SourceLine source;
  return parse_scope(tokens, source);
}

}  // namespace ptxrun

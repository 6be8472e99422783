#include "decoder.hpp"

#include <algorithm>
#include <ranges>

#include "instructions.hpp"
#include "layout.hpp"

namespace ptxrun {
namespace {

using std::string_view;

void refuse(Warp& warp, const Instruction& instruction) {
  fault(warp, instruction, *LanesOf{warp.active},
        "ptxrun does not implement " + warp.launch->program.origins[instruction.origin].problem);
}

/// Takes room at the end of a segment, and returns its offset.
u32 append(u32& segment_size, const Variable& variable) {
  const u32 offset = round_up(segment_size, variable.alignment);
  segment_size = offset + variable.size;
  return offset;
}

}  // namespace

Program decode_kernel(const Syntax& syntax, const Function& kernel, const VariableAddress& address_of) {
  return Decoder(syntax, address_of).decode(kernel);
}

Program Decoder::decode(const Function& kernel) {
  program_.name = readable_name(kernel.name);
  Scope parameters;
  for (const Variable& parameter : kernel.parameters) {
    const u32 offset = append(program_.parameter_bytes, parameter);
    program_.parameters.push_back({offset, static_cast<u32>(parameter.size)});
    parameters.symbols[parameter.name] = {Space::parameter, offset};
  }
  current_ = new_block();
  decode_function(kernel, std::move(parameters));
  program_.local_bytes = round_up(program_.local_bytes, 16);
  program_.shared_bytes = round_up(program_.shared_bytes, dynamic_shared_alignment_);
  program_.dynamic_shared_base = shared_base + program_.shared_bytes;
  order_blocks(program_);
  assign_slots(program_, is_wide_);
  return std::move(program_);
}

// Control flow.

u32 Decoder::new_block() {
  program_.blocks.emplace_back();
  return program_.blocks.size() - 1;
}

void Decoder::continue_in(u32 next) {
  block().next = {next};
  current_ = next;
}

void Decoder::leave_block(std::vector<u32> next, Slot selector) {
  block().next = std::move(next);
  block().selector = selector;
  current_ = new_block();
}

void Decoder::decode_function(const Function& function, Scope parameters) {
  const std::vector<Statement> body = parse_body(function);
  frames_.push_back({&function, new_block(), {std::move(parameters)}});
  decode_scope(body);
  continue_in(frames_.back().return_to);
  frames_.pop_back();
}

void Decoder::decode_scope(const std::vector<Statement>& body) {
  const u32 outer_top = local_top_;
  Scope scope;
  for (const Statement& statement : body) {
    if (statement.kind == Statement::Kind::label) scope.labels[statement.name] = new_block();
    if (statement.kind == Statement::Kind::branch_targets) scope.branch_targets[statement.name] = &statement;
  }
  frames_.back().scopes.push_back(std::move(scope));
  for (const Statement& statement : body) decode_statement(statement);
  frames_.back().scopes.pop_back();
  local_top_ = outer_top;
}

void Decoder::decode_statement(const Statement& statement) {
  using enum Statement::Kind;
  if (statement.kind == scope) return decode_scope(statement.body);
  if (statement.kind == label) return continue_in(find_label(statement.name));
  if (statement.kind == branch_targets) return;
  if (statement.kind == declaration) {
    Scope& innermost = frames_.back().scopes.back();
    if (statement.variable.numbered)
      innermost.numbered[statement.variable.name] = statement.variable.type;
    else
      innermost.symbols[statement.variable.name] = place(statement.variable);
    return;
  }

  statement_ = &statement;
  modifiers_.clear();
  for (string_view rest = statement.name; !rest.empty();) {
    modifiers_.push_back(rest.substr(0, rest.find('.')));
    rest.remove_prefix(std::min(modifiers_.back().size() + 1, rest.size()));
  }
  opcode_ = modifiers_.front();
  modifiers_.erase(modifiers_.begin());
  const auto file = syntax_.files.find(statement.source.file);
  program_.origins.push_back(
      {statement.name, statement.text, file != syntax_.files.end() ? file->second : "", statement.source.line});
  block().statements.push_back(program_.origins.size() - 1);

  std::optional<u32> join;
  try {
    if (statement.guard && opcode_ != "bra") {
      const Slot condition = source(*statement.guard, predicate);
      join = new_block();
      const u32 guarded = program_.blocks.size();
      leave_block({*join, guarded}, condition);
    }
    decode_instruction();
  } catch (const Unsupported& missing) {
    program_.origins.back().problem = missing.what;
    emit(refuse, {}, {});
    std::rotate(block().code.begin(), block().code.end() - 1, block().code.end());
    block().gate = Gate::none;
  }
  if (join) continue_in(*join);
}

void Decoder::decode_instruction() {
  if (opcode_ == "bra") return decode_branch();
  if (opcode_ == "brx") return decode_branch_table();
  if (opcode_ == "call") return decode_call();
  if (opcode_ == "ret") return leave_block({frames_.back().return_to});
  if (opcode_ == "exit") return leave_block({});
  if (!decode_move(*this) && !decode_comparison(*this) && !decode_memory(*this) && !decode_collective(*this) &&
      !decode_float(*this) && !decode_bits(*this) && !decode_integer(*this))
    unsupported("the instruction " + std::string(statement_->name));
  if (!modifiers_.empty()) unsupported("the modifier ." + std::string(modifiers_.front()));
}

void Decoder::decode_branch() {
  const u32 taken = find_label(operand(0).name);
  if (!statement_->guard) return leave_block({taken});
  const Slot condition = source(Operand{.name = statement_->guard->name}, predicate);
  const u32 following = program_.blocks.size();
  leave_block(statement_->guard->negated ? std::vector{taken, following} : std::vector{following, taken}, condition);
}

void Decoder::decode_branch_table() {
  for (const Scope& scope : frames_.back().scopes) {
    const auto table = scope.branch_targets.find(operand(1).name);
    if (table == scope.branch_targets.end()) continue;
    std::vector<u32> next;
    for (const Operand& label : table->second->operands) next.push_back(find_label(label.name));
    return leave_block(next, source(0, b32));
  }
  unsupported();
}

void Decoder::decode_call() {
  const bool has_result = operand(0).kind == Operand::Kind::list;
  const string_view name = operand(has_result).name;
  const auto places = [&](std::size_t index) {
    std::vector<Symbol> symbols;
    if (index >= operand_count()) return symbols;
    for (const Operand& part : operand(index).parts) {
      const auto symbol = find_symbol(part.name);
      if (!symbol || symbol->space != Space::local) unsupported("arguments in registers");
      symbols.push_back(*symbol);
    }
    return symbols;
  };
  const std::vector<Symbol> results = has_result ? places(0) : std::vector<Symbol>{};
  const std::vector<Symbol> arguments = places(has_result + 1);

  const auto callee = syntax_.functions.find(name);
  if (callee == syntax_.functions.end()) {
    const Handler handler = system_call(name);
    if (handler == nullptr) unsupported("a call to " + std::string(name));
    std::array<Slot, 6> offsets{};
    for (std::size_t i = 0; i < arguments.size(); ++i) offsets.at(i) = constant(arguments[i].value);
    emit(handler, {}, offsets);
    return;
  }
  const Function& function = callee->second;
  if (std::ranges::count(frames_, &function, &Frame::function) > 0) unsupported("recursion");
  Scope parameters;
  for (std::size_t i = 0; i < results.size(); ++i) parameters.symbols[function.results.at(i).name] = results[i];
  for (std::size_t i = 0; i < arguments.size(); ++i) parameters.symbols[function.parameters.at(i).name] = arguments[i];
  decode_function(function, std::move(parameters));
}

// Names.

Decoder::Symbol Decoder::place(const Variable& variable) {
  switch (variable.space) {
    case Space::registers:
      return {Space::registers, temporary(variable.type)};
    case Space::shared:
      if (variable.size > 0) return {Space::shared, shared_base + append(program_.shared_bytes, variable)};
      dynamic_shared_alignment_ = std::max(dynamic_shared_alignment_, variable.alignment);
      return {Space::shared, 0, true};
    case Space::local:
    case Space::parameter: {
      const u32 offset = append(local_top_, variable);
      program_.local_bytes = std::max(program_.local_bytes, local_top_);
      return {Space::local, offset};
    }
    default:
      return {variable.space, address_of_(variable)};
  }
}

std::optional<Decoder::Symbol> Decoder::find_symbol(string_view name) {
  const string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  auto& scopes = frames_.back().scopes;
  for (auto& scope : std::views::reverse(scopes)) {
    if (const auto found = scope.symbols.find(name); found != scope.symbols.end()) return found->second;
    if (const auto found = scope.numbered.find(stem); found != scope.numbered.end() && stem != name)
      return scope.symbols[name] = {Space::registers, temporary(found->second)};
  }
  if (const auto found = module_symbols_.find(name); found != module_symbols_.end()) return found->second;
  const auto variable = syntax_.variables.find(name);
  if (variable == syntax_.variables.end()) return std::nullopt;
  return module_symbols_[name] = place(variable->second);
}

u32 Decoder::find_label(string_view name) {
  auto& scopes = frames_.back().scopes;
  for (auto& scope : std::views::reverse(scopes))
    if (const auto found = scope.labels.find(name); found != scope.labels.end()) return found->second;
  unsupported("the label " + std::string(name));
}

Slot Decoder::special(Special kind, u32 variant, Type type) {
  for (const auto& known : program_.specials)
    if (known.kind == kind && known.variant == variant) return known.slot;
  program_.specials.push_back({temporary(type), kind, variant});
  return program_.specials.back().slot;
}

Slot Decoder::special_register(string_view name) {
  using enum Special;
  static constexpr std::pair<string_view, Special> shapes[] = {
      {"%tid.", tid}, {"%ntid.", ntid}, {"%ctaid.", ctaid}, {"%nctaid.", nctaid}};
  static constexpr string_view masks[] = {"%lanemask_lt", "%lanemask_eq", "%lanemask_le", "%lanemask_gt", "",
                                          "%lanemask_ge"};
  for (const auto& [prefix, kind] : shapes)
    if (name.starts_with(prefix) && name.back() >= 'x') return special(kind, name.back() - 'x');
  for (u32 i = 0; i < std::size(masks); ++i)
    if (name == masks[i]) return special(lanemask, i + 1);
  if (name == "%laneid") return special(laneid, 0);
  if (name == "%warpid") return special(warpid, 0);
  if (name == "%dynamic_smem_size") return special(dynamic_shared_size, 0);
  if (name == "WARP_SZ") return constant(warp_size);
  unsupported("the operand " + std::string(name));
}

// Modifiers and operands.

bool Decoder::take(string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  return found != modifiers_.end() && (modifiers_.erase(found), true);
}

int Decoder::take_one_of(std::initializer_list<string_view> modifiers) {
  for (const string_view& modifier : modifiers)
    if (take(modifier)) return &modifier - modifiers.begin();
  return -1;
}

void Decoder::ignore(std::initializer_list<string_view> prefixes) {
  for (const string_view prefix : prefixes)
    std::erase_if(modifiers_, [&](string_view modifier) { return modifier.starts_with(prefix); });
}

Type Decoder::take_type() {
  for (const string_view modifier : modifiers_) {
    const auto type = type_named(modifier);
    if (!type) continue;
    if (type->bits > 64 || (type->is_float() && type->bits < 32)) unsupported("the type ." + std::string(modifier));
    take(modifier);
    return *type;
  }
  unsupported("the instruction " + std::string(statement_->name));
}

Space Decoder::take_space() {
  for (const string_view modifier : modifiers_)
    if (const auto space = space_named(modifier)) return take(modifier), *space;
  return Space::generic;
}

const Operand& Decoder::operand(std::size_t index) const {
  if (index >= operand_count()) unsupported();
  return statement_->operands[index];
}

Slot Decoder::source(const Operand& operand, Type type) {
  using enum Operand::Kind;
  if (operand.kind == integer || operand.kind == f32 || operand.kind == f64)
    return constant(literal_bits(operand, type), type);
  if (operand.kind != name) unsupported();
  const auto symbol = find_symbol(operand.name);
  if (symbol && symbol->space != Space::registers && !symbol->dynamic)
    return constant(symbol->value + operand.value, type);
  const Slot slot = !symbol           ? special_register(operand.name)
                    : symbol->dynamic ? special(Special::dynamic_shared_base, 0, b64)
                                      : symbol->value;
  if (operand.value != 0 || (type.is_wide() && !is_wide(slot))) unsupported();
  return operand.negated ? compute(lanewise([](u32 a) -> u32 { return a == 0; }), predicate, {slot}) : slot;
}

Slot Decoder::extended_source(std::size_t index, Type type) {
  const Slot slot = source(index, type);
  return type.bits < 32 ? compute(extension(type), b32, {slot}) : slot;
}

Slot Decoder::target(const Operand& operand) {
  if (operand.name == "_") return no_slot;
  const auto symbol = operand.kind == Operand::Kind::name ? find_symbol(operand.name) : std::nullopt;
  if (!symbol || symbol->space != Space::registers) unsupported();
  return symbol->value;
}

std::array<Slot, 2> Decoder::target_pair() {
  if (operand(0).kind != Operand::Kind::pair) return {target(), no_slot};
  return {target(operand(0).parts[0]), target(operand(0).parts[1])};
}

Decoder::Address Decoder::address(const Operand& operand, Space space) {
  if (operand.kind != Operand::Kind::address) unsupported();
  if (operand.name.empty()) return {constant(0, b64), operand.value, false, space};
  const auto symbol = find_symbol(operand.name);
  if (!symbol) unsupported("the operand " + std::string(operand.name));
  if (symbol->space != Space::registers)
    return {source(Operand{.name = operand.name}, b64), operand.value, false, symbol->space};
  return {static_cast<Slot>(symbol->value), operand.value, !is_wide(symbol->value), space};
}

// Emitting.

Slot Decoder::constant(u64 value, Type type) {
  Slot& slot = constants_[{value, type.is_wide()}];
  if (slot != no_slot) return slot;
  slot = temporary(type);
  program_.constants.push_back({slot, static_cast<u32>(value)});
  if (type.is_wide()) program_.constants.push_back({slot, static_cast<u32>(value >> 32)});
  return slot;
}

Slot Decoder::temporary(Type type) {
  is_wide_.push_back(type.is_wide());
  return is_wide_.size() - 1;
}

Slot Decoder::carry_flag() { return carry_ != no_slot ? carry_ : carry_ = temporary(); }

Instruction& Decoder::emit(Handler handler, const std::array<Slot, 4>& out, const std::array<Slot, 6>& in, u32 mode) {
  if (handler == nullptr) unsupported();
  return block().code.emplace_back(
      Instruction{handler, out, in, 0, mode, static_cast<u32>(program_.origins.size() - 1)});
}

Slot Decoder::compute(Handler handler, Type type, const std::array<Slot, 6>& in, u32 mode) {
  return emit(handler, {temporary(type)}, in, mode).out[0];
}

void Decoder::emit_plain(Handler handler, Type type, u32 mode) {
  std::array<Slot, 6> in{};
  for (std::size_t i = 1; i < operand_count(); ++i) in.at(i - 1) = extended_source(i, type);
  emit(handler, {target()}, in, mode);
}

void Decoder::emit_gated(Gate gate, Handler handler, const std::array<Slot, 4>& out, const std::array<Slot, 6>& in,
                         u32 mode) {
  continue_in(new_block());
  block().gate = gate;
  emit(handler, out, in, mode);
  if (gate != Gate::collective) continue_in(new_block());
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): decoders call it as they call the others
void Decoder::unsupported(const std::string& what) const { throw Unsupported{what}; }

}  // namespace ptxrun

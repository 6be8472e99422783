// An epoch's order without a stored permutation: a keyed bijection of 0..N-1.
//
// Eight rounds of a modular Feistel network permute a grid of at least N cells, and a result past N is permuted again
// until it lands inside (Black and Rogaway, "Ciphers with arbitrary finite domains", CT-RSA 2002).
#pragma once

#include "cogens/device/random.hpp"

namespace cogens {

struct ShuffleGrid {
  u32 size, height, width;

  /// The grid with the fewest spare cells among those near a square, since a spare cell costs every lane a second
  /// pass. Sides shorter than 8 mix too slowly.
  static constexpr ShuffleGrid covering(u32 size) {
    u32 side = 8;
    while (u64{side} * side < size) ++side;
    ShuffleGrid best{size, side, side};
    for (u32 height = side; height <= side + side / 2; ++height) {
      const u32 width = (size + height - 1) / height < 8 ? 8 : (size + height - 1) / height;
      if (height * width < best.height * best.width) best = {size, height, width};
    }
    return best;
  }
};

/// Yields the rows that an agent sees at consecutive steps, with a fresh order every epoch. It is told each step
/// again, since keeping the epoch would cost a GPU a register that it lacks.
template <class L>
class Shuffle {
  using U = typename L::U;

 public:
  COGENS_INLINE Shuffle(const ShuffleGrid& grid, u32 step)
      : line_(step % grid.size / grid.width), column_(step % grid.size % grid.width) {}

  template <class Stream>
  COGENS_INLINE U next(const ShuffleGrid& grid, const Stream& random, u32 step) {
    if (COGENS_RARELY(column_ >= line_end_)) begin_line(grid, random, step);
    return walk(grid, line_, column_++, grid.size);
  }

  /// The same for four steps. Their rounds are long chains of instructions, which are taken side by side.
  template <class Stream>
  COGENS_INLINE Array<U, 4> next_four(const ShuffleGrid& grid, const Stream& random, u32 first_step) {
    Array<U, 4> rows{0U, 0U, 0U, 0U};
    if (COGENS_RARELY(column_ + 4 > line_end_ && (column_ != grid.width || (line_ + 1) * grid.width + 4 > grid.size))) {
      COGENS_GPU_UNROLL(1)
      for (u32 i = 0; i < 4; ++i) rows = {rows[1], rows[2], rows[3], next(grid, random, first_step + i)};
      return rows;
    }
    if (column_ == grid.width) next_line(grid);
    Array<U, 4> lines{line_, line_, line_, line_};
    Array<U, 4> columns{column_, column_ + 1, column_ + 2, column_ + 3};
    column_ += 4;
    COGENS_GPU_UNROLL(4)
    for (int round = 0; round < 4; ++round) {
      COGENS_UNROLL
      for (int i = 0; i < 4; ++i) lines[i] = mix(lines[i], grid.height, columns[i], keys_[0][round]);
      COGENS_UNROLL
      for (int i = 0; i < 4; ++i) columns[i] = mix(columns[i], grid.width, lines[i], keys_[1][round]);
    }
    COGENS_UNROLL
    for (int i = 0; i < 4; ++i) rows[i] = lines[i] * grid.width + columns[i];
    if (COGENS_RARELY(any(!less31(max(max(rows[0], rows[1]), max(rows[2], rows[3])), grid.size)))) {
      COGENS_GPU_UNROLL(4)
      for (int i = 0; i < 4; ++i) rows[i] = walk(grid, lines[i], columns[i], rows[i]);
    }
    return rows;
  }

 private:
  COGENS_INLINE void next_line(const ShuffleGrid& grid) {
    column_ = 0;
    line_end_ = min(grid.width, grid.size - ++line_ * grid.width);
  }

  template <class Stream>
  COGENS_INLINE void begin_line(const ShuffleGrid& grid, const Stream& random, u32 step) {
    if (line_end_ > 0) {
      if (line_ * grid.width + column_ < grid.size) return next_line(grid);
      line_ = column_ = 0;
    }
    line_end_ = min(grid.width, grid.size - line_ * grid.width);
    const u32 epoch = step / grid.size;
    keys_ = {draw_seldom(random, Purpose::shuffle, Position<U>{epoch, 0}),
             draw_seldom(random, Purpose::shuffle, Position<U>{epoch, 1})};
  }

  /// One Feistel round: (side + F(other)) mod length, where F takes the high bits of a keyed square.
  COGENS_INLINE static U mix(const U& side, u32 length, const U& other, const U& key) {
    const U x = other * 0x9E3779B9U + key;
    const U sum = side + multiply_high(x * x, length);
    return min(sum, sum - length);
  }

  /// Permutes a cell again and again, until its `row` is inside.
  COGENS_INLINE U walk(const ShuffleGrid& grid, U line, U column, U row) const {
    while (any(!less31(row, grid.size))) {
      COGENS_UNROLL
      for (int i = 0; i < 4; ++i) {
        line = mix(line, grid.height, column, keys_[0][i]);
        column = mix(column, grid.width, line, keys_[1][i]);
      }
      row = select(less31(row, grid.size), row, line * grid.width + column);
    }
    return row;
  }

  u32 line_, column_;
  u32 line_end_ = 0;  ///< the column; 0 until the keys have been drawn
  Array<Array<U, 4>, 2> keys_{};
};

}  // namespace cogens

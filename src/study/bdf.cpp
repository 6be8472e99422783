// Adobe's Glyph Bitmap Distribution Format. Every glyph is checked, and those of the wanted letters are kept.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "cogens/error.hpp"
#include "study/font.hpp"

namespace cogens {
namespace {

constexpr int max_extent = 4096;  // of a glyph's box, and of its offset

/// BBX: the size of a bitmap, and its lower left corner.
struct Box {
  int width, height, left, bottom;
};

class BdfReader {
 public:
  BdfReader(const std::string& file, std::string_view text) : file_(file), rest_(text) {
    if (rest_.starts_with("\uFEFF")) rest_.remove_prefix(3);
  }

  Font read(const std::u32string& letters) {
    if (!advance() || keyword() != "STARTFONT") {
      refuse("this is not a BDF font, which is plain text and begins with STARTFONT; unpack or convert it first");
    }
    Font font;
    for (next(); keyword() != "ENDFONT"; next()) {
      if (keyword() == "STARTCHAR") {
        read_glyph(letters, font);
      } else if (keyword() == "ENCODING" || keyword() == "BITMAP" || keyword() == "ENDCHAR") {
        refuse(fmt::format("{} is outside a glyph; put back the STARTCHAR line above it", keyword()));
      } else if ((keyword() == "SIZE" && words_.size() > 4 && words_[4] != "1") ||
                 (keyword() == "BITS_PER_PIXEL" && words_.back() != "1")) {
        refuse("this font has shades of grey; save it with one bit a pixel");
      }
    }
    return font;
  }

 private:
  void read_glyph(const std::u32string& letters, Font& font) {
    std::optional<int> code;
    std::optional<Box> box;
    for (next(); keyword() != "BITMAP" && keyword() != "ENDCHAR"; next()) {
      if (keyword() == "STARTCHAR" || keyword() == "ENDFONT") refuse("the glyph above has no ENDCHAR; add it");
      if (keyword() == "BBX") box = {number(1, 0, max_extent), number(2, 0, max_extent), offset(3), offset(4)};
      if (keyword() != "ENCODING") continue;
      code = number(1, -1, std::numeric_limits<int>::max());
      if (font.contains(static_cast<char32_t>(*code))) {
        refuse(fmt::format("an earlier glyph has ENCODING {} too; remove one of them", *code));
      }
    }
    if (!code || !box) refuse(fmt::format("this glyph has no {} line; add it", code ? "BBX" : "ENCODING"));
    const auto letter = static_cast<char32_t>(*code);
    read_bitmap(*box, letters.find(letter) == std::u32string::npos ? nullptr : &font[letter]);
  }

  /// From BITMAP, which a glyph without pixels may lack, to ENDCHAR. A row is padded on the right.
  void read_bitmap(const Box& box, std::vector<InkPixel>* ink) {
    if (keyword() == "BITMAP") next();
    int row = 0;
    for (; keyword() != "ENDCHAR"; next(), ++row) {
      const std::string_view digits = keyword();
      if (words_.size() > 1 || digits.find_first_not_of("0123456789ABCDEFabcdef") != std::string_view::npos ||
          4 * std::ssize(digits) < box.width) {
        refuse(fmt::format("expected ENDCHAR, or a row of {} pixels in hexadecimal; mend the glyph", box.width));
      }
      for (int column = 0; ink != nullptr && column < box.width && row < box.height; ++column) {
        const int digit = std::stoi(std::string(1, digits[static_cast<std::size_t>(column / 4)]), nullptr, 16);
        if ((digit >> (3 - column % 4) & 1) != 0) ink->push_back({row - box.height - box.bottom, box.left + column});
      }
    }
    if (row != box.height && box.width > 0) {
      refuse(fmt::format("the glyph has {} rows, but its BBX says {}; make them agree", row, box.height));
    }
  }

  /// To the next line that is neither blank nor a comment.
  bool advance() {
    do {
      if (rest_.empty()) return false;
      const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
      split(rest_.substr(0, end));
      rest_.remove_prefix(std::min(end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1), rest_.size()));
      ++line_;
    } while (words_.empty() || keyword() == "COMMENT");
    return true;
  }

  void next() {
    if (!advance() || (rest_.empty() && keyword() != "ENDFONT")) {
      refuse("the font ends here, with no ENDFONT, so it was cut short; get a whole copy");
    }
  }

  void split(std::string_view line) {
    words_.clear();
    for (std::size_t at = 0; (at = line.find_first_not_of(" \t", at)) != std::string_view::npos;) {
      words_.push_back(line.substr(at, line.find_first_of(" \t", at) - at));
      at += words_.back().size();
    }
  }

  [[nodiscard]] std::string_view keyword() const { return words_.front(); }

  [[nodiscard]] int number(std::size_t index, int min, int max) const {
    const std::string_view word = index < words_.size() ? words_[index] : "";
    int value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc{} || end != word.end() || value < min || value > max) {
      refuse(fmt::format("value {} of {} must be a whole number from {} to {}", index, keyword(), min, max));
    }
    return value;
  }

  [[nodiscard]] int offset(std::size_t index) const { return number(index, -max_extent, max_extent); }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}", file_, std::max<std::size_t>(line_, 1), cause));
  }

  const std::string& file_;
  std::string_view rest_;
  std::size_t line_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace

Font read_bdf(const std::string& file, std::string_view text, const std::u32string& letters) {
  return BdfReader(file, text).read(letters);
}

}  // namespace cogens

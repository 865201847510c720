#include "shadefit/mesh/text.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <stdexcept>

#include "shadefit/parallel/parallel.h"

namespace shadefit::mesh {
namespace {

constexpr std::string_view kKeywords[3] = {"v", "vt", "vn"};
constexpr std::size_t kPieceBytes = 1 << 20;

/// Reads the words of a piece of text, line by line.
class Cursor {
 public:
  Cursor(std::string_view whole, std::string_view piece)
      : whole_(whole), at_(piece.data()), end_(piece.data() + piece.size()) {}

  [[nodiscard]] bool has_text() const { return at_ != end_; }

  /// Moves to the line's next word, if it has one. A final backslash continues a line.
  bool has_word() {
    for (; at_ != end_; ++at_) {
      if (const std::size_t length = continuation()) {
        at_ += length - 1;
      } else if (*at_ != ' ' && *at_ != '\t') {
        break;
      }
    }
    return !word_ends();
  }

  void next_line() {
    at_ = std::find_if(at_, end_, [](char c) { return is_line_end(c); });
    at_ += at_ != end_ ? 1 : 0;
  }

  std::string_view word() {
    const char* const start = at_;
    while (!word_ends()) {
      ++at_;
    }
    return {start, at_};
  }

  bool skip(char wanted) {
    const bool found = at_ != end_ && *at_ == wanted;
    at_ += found ? 1 : 0;
    return found;
  }

  /// Leaves `value` as it is if no number starts here.
  template <class Number>
  bool read(Number& value) {
    skip('+');
    const auto [next, fault] = std::from_chars(at_, end_, value);
    at_ = fault == std::errc{} ? next : at_;
    return fault == std::errc{};
  }

  double number() {
    double value = 0.0;
    if (!has_word() || !read(value) || !word_ends()) {
      fail("a number is faulty or missing");
    }
    return value;
  }

  [[nodiscard]] bool word_ends() const {
    return at_ == end_ || *at_ == ' ' || *at_ == '\t' || *at_ == '#' || is_line_end(*at_) ||
           continuation() > 0;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    const std::string_view before = whole_.substr(0, at_ - whole_.data());
    const auto ends = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
    throw std::invalid_argument(std::format("{} on line {}", cause, ends + 1));
  }

 private:
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

  [[nodiscard]] std::size_t continuation() const {
    if (*at_ != '\\') {
      return 0;
    }
    const std::string_view rest(at_, end_);
    return rest.starts_with("\\\r\n") ? 3 : (rest.starts_with("\\\n") ? 2 : 0);
  }

  std::string_view whole_;
  const char* at_;
  const char* end_;
};

/// Calls read_line(cursor, part) for each line after `start`, with a part for each run of lines.
template <class Part, class ReadLine>
std::vector<Part> read_lines(std::string_view text, std::size_t start, const ReadLine& read_line) {
  std::vector<std::string_view> pieces;
  for (std::string_view rest = text.substr(start); !rest.empty();
       rest.remove_prefix(pieces.back().size())) {
    std::size_t end = rest.find('\n', kPieceBytes);
    while (end < rest.size() && (rest[end - 1] == '\\' || rest[end - 2] == '\\')) {
      end = rest.find('\n', end + 1);
    }
    pieces.push_back(rest.substr(0, end));
  }
  std::vector<Part> parts(pieces.size());
  parallel::for_each(pieces.size(), [&](std::size_t i) {
    // Neighbouring parts would share cache lines.
    Part part;
    for (Cursor cursor(text, pieces[i]); cursor.has_text(); cursor.next_line()) {
      read_line(cursor, part);
    }
    parts[i] = std::move(part);
  });
  return parts;
}

/// The vector that `member` picks from each part, end to end. The parts lose theirs.
template <class Part, class Member>
auto joined(std::vector<Part>& parts, const Member& member) {
  std::size_t total = 0;
  for (Part& part : parts) {
    total += member(part).size();
  }
  std::remove_reference_t<decltype(member(parts[0]))> all;
  all.reserve(total);
  for (Part& part : parts) {
    const auto values = std::move(member(part));
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

struct ObjPart : Obj {
  /// How many lines of each attribute the part has.
  Corner counts{};
  /// Indices that count from this part's start, as 3 * corner + attribute.
  std::vector<std::size_t> relative;
};

void read_face(Cursor& cursor, ObjPart& part) {
  const std::size_t first = part.corners.size();
  while (cursor.has_word()) {
    Corner corner{};
    for (int i = 0; i < 3 && (i == 0 || cursor.skip('/')); ++i) {
      cursor.read(corner[i]);
    }
    if (!cursor.word_ends() || corner[0] == 0) {
      cursor.fail("a face has a faulty corner");
    }
    // Indices count from 1, or back from the latest.
    for (int i = 0; i < 3; ++i) {
      if (corner[i] < 0) {
        part.relative.push_back(3 * part.corners.size() + i);
      }
      corner[i] += corner[i] < 0 ? part.counts[i] : -1;
    }
    part.corners.push_back(corner);
  }
  if (part.sizes.emplace_back(static_cast<std::int32_t>(part.corners.size() - first)) < 3) {
    cursor.fail("a face has fewer than three corners");
  }
}

/// A lone number after a position is its weight.
void read_colour(Cursor& cursor, ObjPart& part) {
  std::array<double, 3> colour{};
  if (std::ranges::all_of(colour, [&](double& c) { return cursor.has_word() && cursor.read(c); })) {
    part.colours.insert(part.colours.end(), colour.begin(), colour.end());
  }
}

void read_obj_line(Cursor& cursor, ObjPart& part) {
  const std::string_view keyword = cursor.has_word() ? cursor.word() : "";
  if (keyword == "f") {
    return read_face(cursor, part);
  }
  for (int i = 0; i < 3; ++i) {
    if (keyword == kKeywords[i]) {
      ++part.counts[i];
      for (int value = 0; value < kObjWidths[i]; ++value) {
        const bool is_optional = keyword == "vt" && value == 1;
        part.attributes[i].push_back(is_optional && !cursor.has_word() ? 0.0 : cursor.number());
      }
    }
  }
  if (keyword == "v") {
    read_colour(cursor, part);
  }
}

}  // namespace

Obj parse_obj(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  auto parts = read_lines<ObjPart>(text, text.starts_with(kByteOrderMark) ? 3 : 0, read_obj_line);
  Corner counts{};
  for (ObjPart& part : parts) {
    for (const std::size_t at : part.relative) {
      std::int32_t& index = part.corners[at / 3][at % 3];
      index += counts[at % 3];
      index = index < 0 ? INT32_MAX : index;
    }
    std::ranges::transform(counts, part.counts, counts.begin(), std::plus{});
  }
  Obj obj;
  obj.corners = joined(parts, [](ObjPart& part) -> auto& { return part.corners; });
  obj.colours = joined(parts, [](ObjPart& part) -> auto& { return part.colours; });
  obj.sizes = joined(parts, [](ObjPart& part) -> auto& { return part.sizes; });
  for (int i = 0; i < 3; ++i) {
    obj.attributes[i] = joined(parts, [i](ObjPart& part) -> auto& { return part.attributes[i]; });
    if (std::ranges::any_of(obj.corners, [&](const Corner& c) { return c[i] >= counts[i]; })) {
      throw std::invalid_argument(
          std::format("a face uses a {} that is not among its {}", kKeywords[i], counts[i]));
    }
  }
  return obj;
}

std::vector<double> parse_numbers(std::string_view text, std::size_t start) {
  using Numbers = std::vector<double>;
  auto parts = read_lines<Numbers>(text, start, [](Cursor& cursor, Numbers& numbers) {
    while (cursor.has_word()) {
      numbers.push_back(cursor.number());
    }
  });
  return joined(parts, [](Numbers& numbers) -> auto& { return numbers; });
}

}  // namespace shadefit::mesh

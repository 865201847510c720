#include "emit/layout.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace shadefit::expr {
namespace {

constexpr std::size_t kColumns = 100;
constexpr std::size_t kIndent = 4;
constexpr std::ptrdiff_t kNominalDigits = 6;

/// Greedy lines of words. `first` and `rest` start the lines.
std::string wrap(std::string_view text, std::string_view first, std::string_view rest) {
  std::string lines(first);
  std::size_t column = first.size();
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = text.find(' ', begin);
    const std::string_view word = text.substr(begin, end - begin);
    if (begin > 0 && column + 1 + word.size() > kColumns) {
      lines += std::format("\n{}", rest);
      column = rest.size();
    } else if (begin > 0) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += word.size();
  }
  return lines + "\n";
}

std::size_t column_of(const std::string& text) { return text.size() - (text.rfind('\n') + 1); }

}  // namespace

Phrase::Phrase(std::string word) : head_(std::move(word)) {}

Phrase Phrase::number(std::string digits) {
  Phrase phrase(std::move(digits));
  phrase.spare_digits_ = std::ssize(phrase.head_) - kNominalDigits;
  return phrase;
}

Phrase Phrase::list(std::string open, std::vector<Phrase> items, std::string close) {
  Phrase phrase(std::move(open));
  phrase.parts_ = std::move(items);
  for (Phrase& item : phrase.parts_ | std::views::reverse | std::views::drop(1)) {
    item.tail_ += ',';
  }
  phrase.tail_ = std::move(close);
  phrase.is_list_ = true;
  return phrase;
}

Phrase Phrase::chain(Phrase left, std::string_view symbol, Phrase right, bool continues) {
  Phrase phrase;
  if (continues && left.head_.empty()) {
    phrase = std::move(left);
  } else {
    phrase.parts_.push_back(std::move(left));
  }
  right.symbol_ = std::format("{} ", symbol);
  phrase.parts_.push_back(std::move(right));
  return phrase;
}

Phrase Phrase::between(std::string_view before, std::string_view after) const {
  Phrase phrase = *this;
  phrase.head_.insert(0, before);
  phrase.tail_ += after;
  return phrase;
}

bool Phrase::is_negative() const {
  return head_.empty() && !parts_.empty() ? parts_[0].is_negative() : head_.starts_with('-');
}

Phrase Phrase::unsigned_part() const {
  Phrase phrase = *this;
  if (head_.empty()) {
    phrase.parts_[0] = parts_[0].unsigned_part();
  } else {
    phrase.head_.erase(0, 1);
    phrase.spare_digits_ -= spare_digits_ != 0 || head_.size() == kNominalDigits ? 1 : 0;
  }
  return phrase;
}

std::size_t Phrase::nominal_width() const {
  std::size_t width = symbol_.size() + head_.size() + tail_.size() - spare_digits_;
  for (const Phrase& part : parts_) {
    width += part.nominal_width() + 1;
  }
  return width;
}

std::string Phrase::on_one_line() const {
  std::string text = symbol_ + head_;
  for (const Phrase& part : parts_) {
    text += (&part == parts_.data() ? "" : " ") + part.on_one_line();
  }
  return text + tail_;
}

std::string Phrase::laid_out(std::size_t indent) const {
  std::string text(indent, ' ');
  write(text, indent, 0);
  return text + '\n';
}

void Phrase::write(std::string& text, std::size_t indent, std::size_t room_after) const {
  const std::string flat = on_one_line();
  if (parts_.empty() || column_of(text) + flat.size() + room_after <= kColumns) {
    text += flat;
    return;
  }
  text += symbol_ + head_;
  for (const Phrase& part : parts_) {
    const bool is_first = &part == parts_.data();
    const std::size_t after = &part == &parts_.back() ? tail_.size() + room_after : 0;
    const bool fits = column_of(text) + 1 + part.on_one_line().size() + after <= kColumns;
    // A broken list starts on a line of its own, and a broken chain goes on where it is.
    const bool breaks = is_first ? is_list_ : !fits;
    text.erase(breaks ? text.find_last_not_of(' ') + 1 : text.size());
    text += breaks ? '\n' + std::string(indent + kIndent, ' ') : std::string(is_first ? 0 : 1, ' ');
    part.write(text, indent + kIndent, after);
  }
  text += tail_;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string comment(std::string_view text) {
  // Control characters and WGSL's Unicode line breaks would end the comment. Bidirectional
  // controls are errors in WGSL and warnings in GCC.
  std::string safe(text);
  std::replace_if(
      safe.begin(), safe.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  for (const std::string_view mark : {"\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9", "\xe2\x80\xaa",
                                      "\xe2\x80\xab", "\xe2\x80\xac",  // NOLINT
                                      "\xe2\x80\xad", "\xe2\x80\xae", "\xe2\x81\xa6",
                                      "\xe2\x81\xa7", "\xe2\x81\xa8", "\xe2\x81\xa9"}) {  // NOLINT
    for (auto at = safe.find(mark); at != std::string::npos; at = safe.find(mark, at)) {
      safe.replace(at, mark.size(), " ");
    }
  }
  // A backslash, or its trigraph, at the end of a line would swallow the next line.
  safe += ' ';
  for (const std::string_view mark : {"\\ ", "?\?/ "}) {
    for (auto at = safe.find(mark); at != std::string::npos; at = safe.find(mark, at)) {
      safe.insert(at + mark.size() - 1, ".");
    }
  }
  safe.pop_back();
  return wrap(safe, "// ", "//   ");
}

}  // namespace shadefit::expr

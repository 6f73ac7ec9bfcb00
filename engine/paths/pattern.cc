#include "engine/paths/pattern.h"

#include <algorithm>

#include "base/bits.h"
#include "base/fail.h"
#include "base/text.h"
#include "graph/readers/row.h"

namespace hopwave {
namespace {

using States = Pattern::States;

// What the automaton needs to know of a part of the pattern.
struct Fragment {
  States first = 0;
  States last = 0;
  bool may_be_empty = false;
};

// A part under `^` is built backwards, with each of its steps inverted.
class PatternParser {
 public:
  explicit PatternParser(std::string_view text) : text_(text) {}

  Pattern Parse() && {
    const Fragment whole = Choice(/*inverse=*/false);
    if (Peek(), at_ < text_.size()) {
      Refuse(Peek() == ')' ? "a bracket closes that did not open" : "/ or | should be");
    }
    const Fragment outside{Pattern::kOutside, Pattern::kOutside};
    Then(Then(outside, whole), outside);
    return std::move(pattern_);
  }

 private:
  size_t character() const {
    const auto starts_one = [](char byte) { return (byte & 0xc0) != 0x80; };
    return 1 + std::ranges::count_if(text_.substr(0, at_), starts_one);
  }

  [[noreturn]] void Refuse(std::string_view fault) const {
    Fail(ErrorCode::kInvalidArgument,
         "in the pattern {}, {} at character {}; a pattern has names of edge types, in double "
         "quotes unless they are plain words, and / | * + ? ^ ( )",
         Quote(text_), fault, character());
  }

  char Peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool Take(char wanted) {
    const bool found = Peek() == wanted;
    at_ += found ? 1 : 0;
    return found;
  }

  void Link(States from, States to) {
    ForEachBit(from, [&](uint32_t state) { pattern_.follows[state] |= to; });
  }

  Fragment Then(Fragment before, Fragment after) {
    Link(before.last, after.first);
    return {before.first | (before.may_be_empty ? after.first : 0),
            after.last | (after.may_be_empty ? before.last : 0),
            before.may_be_empty && after.may_be_empty};
  }

  // NOLINTBEGIN(misc-no-recursion): kMaxPatternBrackets bounds it.
  Fragment Choice(bool inverse) {
    Fragment any = Sequence(inverse);
    while (Take('|')) {
      const Fragment other = Sequence(inverse);
      any = {any.first | other.first, any.last | other.last,
             any.may_be_empty || other.may_be_empty};
    }
    return any;
  }

  Fragment Sequence(bool inverse) {
    Fragment all = Repetition(inverse);
    while (Take('/')) {
      const Fragment next = Repetition(inverse);
      all = inverse ? Then(next, all) : Then(all, next);
    }
    return all;
  }

  Fragment Repetition(bool inverse) {
    inverse ^= Take('^');
    Fragment part = Take('(') ? Bracketed(inverse) : Name(inverse);
    const char mark = Peek();
    if (mark == '*' || mark == '+') Link(part.last, part.first);
    part.may_be_empty |= mark == '*' || mark == '?';
    at_ += mark == '*' || mark == '+' || mark == '?' ? 1 : 0;
    return part;
  }

  Fragment Bracketed(bool inverse) {
    if (++brackets_ > kMaxPatternBrackets) {
      Refuse(fmt::format("over {} brackets are open", kMaxPatternBrackets));
    }
    const Fragment inside = Choice(inverse);
    if (!Take(')')) Refuse("a bracket should close");
    --brackets_;
    return inside;
  }
  // NOLINTEND(misc-no-recursion)

  Fragment Name(bool inverse) {
    if (pattern_.steps.size() == kMaxPatternNames) {
      Refuse(fmt::format("there are over {} names", kMaxPatternNames));
    }
    const bool quoted = Peek() == '"';
    const size_t start = character();
    pattern_.steps.push_back({quoted ? Quoted() : Word(), inverse, start});
    const States state = States{1} << pattern_.steps.size();
    return {state, state};
  }

  std::string Word() {
    const auto is_plain = [](char c) {
      return IsWordByte(c) || c == '_' || c == '-' || c == '.' || c == ':';
    };
    const std::string_view rest = text_.substr(at_);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_plain));
    if (word.empty()) Refuse("a name should be");
    at_ += word.size();
    return std::string(word);
  }

  // A backslash keeps the next character.
  std::string Quoted() {
    std::string name;
    for (size_t i = at_ + 1; i < text_.size(); ++i) {
      if (text_[i] == '"') {
        at_ = i + 1;
        return name;
      }
      if (text_[i] == '\\' && i + 1 < text_.size()) ++i;
      name += text_[i];
    }
    Refuse("a quote that does not close opens");
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t brackets_ = 0;
  Pattern pattern_;
};

}  // namespace

Pattern ParsePattern(std::string_view text) {
  if (text.size() > kMaxPatternBytes) {
    Fail(ErrorCode::kInvalidArgument, "the pattern has {} bytes, and the limit is {}; shorten it",
         text.size(), kMaxPatternBytes);
  }
  return PatternParser(text).Parse();
}

}  // namespace hopwave

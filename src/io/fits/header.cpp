#include "io/fits/header.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/text.hpp"

namespace glconv::io::fits {
namespace {

constexpr std::size_t value_at = 10;

/// Where the comment starts, or the card ends.
std::size_t end_of_value(std::string_view card) {
  bool quoted = false;
  std::size_t at = value_at;
  for (; at < card.size() && (quoted || card[at] != '/'); ++at) quoted ^= card[at] == '\'';
  return at;
}

std::string as_card(std::string text) {
  text.resize(card_bytes, ' ');
  return text;
}

}  // namespace

Header::Header(std::string_view bytes) {
  for (; bytes.size() >= card_bytes && key_of(bytes) != "END"; bytes.remove_prefix(card_bytes))
    cards_.emplace_back(bytes.substr(0, card_bytes));
}

std::string_view Header::key_of(std::string_view card) { return trim(card.substr(0, 8)); }

std::vector<std::string> Header::keys() const {
  std::vector<std::string> all;
  for (const std::string& card : cards_) {
    if (card[8] == '=') all.emplace_back(key_of(card));
  }
  return all;
}

std::size_t Header::find(std::string_view key) const {
  return std::ranges::find(cards_, key, key_of) - cards_.begin();
}

bool Header::has(std::string_view key) const { return find(key) < cards_.size(); }

std::string_view Header::field(std::string_view key) const {
  const std::size_t at = find(key);
  if (at == cards_.size()) return {};
  const std::string_view card = cards_[at];
  return trim(card.substr(value_at, end_of_value(card) - value_at));
}

std::string Header::text(std::string_view key) const {
  const std::string_view value = field(key);
  return std::string(value.starts_with('\'') ? trim(value, "' ") : "");
}

std::optional<double> Header::number(std::string_view key) const {
  std::string value(field(key));
  std::ranges::replace(value, 'D', 'E');
  return parse_number<double>(value);
}

std::size_t Header::end_of_continued(std::size_t card) const {
  while (++card < cards_.size() && key_of(cards_[card]) == "CONTINUE") {
  }
  return card;
}

void Header::set(std::string_view key, std::string_view value) {
  const std::size_t at = find(key);
  if (at == cards_.size()) cards_.emplace_back(card_bytes, ' ');
  cards_.erase(cards_.begin() + at + 1, cards_.begin() + end_of_continued(at));
  const std::string comment = cards_[at].substr(end_of_value(cards_[at]));
  cards_[at] = as_card(value.starts_with('\'') ? fmt::format("{:<8}= {:<20} {}", key, value, comment)
                                               : fmt::format("{:<8}= {:>20} {}", key, value, comment));
}

void Header::set_real(std::string_view key, double value) { set(key, fmt::format("{:#.15G}", value)); }

void Header::set_text(std::string_view key, std::string_view text) {
  const bool fits = text.size() <= card_bytes - value_at - 2 &&
                    std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '\''; });
  if (!fits || text.empty()) {
    erase(key);
  } else {
    set(key, fmt::format("'{:<8}'", text));
  }
}

bool Header::erase(std::string_view key) {
  const std::size_t count = cards_.size();
  for (std::size_t at = 0; (at = find(key)) < cards_.size();)
    cards_.erase(cards_.begin() + at, cards_.begin() + end_of_continued(at));
  return cards_.size() != count;
}

void Header::add_history(std::string_view text) {
  // Blank cards at the end are room for more.
  while (!cards_.empty() && trim(cards_.back()).empty()) cards_.pop_back();
  constexpr std::size_t room = card_bytes - 8;
  for (std::size_t at = 0; at < text.size(); at += room)
    cards_.push_back(as_card(fmt::format("HISTORY {}", text.substr(at, room))));
}

void Header::append(const Header& other) {
  cards_.insert(cards_.end(), other.cards_.begin(), other.cards_.end());
}

std::string Header::cards() const { return fmt::format("{}", fmt::join(cards_, "")); }

std::string Header::blocks() const {
  std::string bytes = cards() + "END";
  bytes.resize(round_up(bytes.size(), block_bytes), ' ');
  return bytes;
}

}  // namespace glconv::io::fits

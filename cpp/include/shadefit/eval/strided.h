// A view of the caller's array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace shadefit::expr {

/// The types that array calls read without a copy.
enum class Element { float32, float64, uint8, uint16, int32, int64 };

/// Calls `visitor` with a zero of that type.
template <class Visitor>
constexpr auto visit_element(Element element, Visitor&& visitor) {
  switch (element) {
    case Element::float32:
      return visitor(float{});
    case Element::uint8:
      return visitor(std::uint8_t{});
    case Element::uint16:
      return visitor(std::uint16_t{});
    case Element::int32:
      return visitor(std::int32_t{});
    case Element::int64:
      return visitor(std::int64_t{});
    default:
      return visitor(double{});
  }
}

template <class Real>
inline constexpr Element kElementOf =
    std::is_same_v<Real, float> ? Element::float32 : Element::float64;

/// One lane of an argument or result over a broadcast shape. Strides are in bytes.
struct Strided {
  std::byte* data = nullptr;
  Element element = Element::float64;
  std::vector<std::ptrdiff_t> strides;
};

}  // namespace shadefit::expr

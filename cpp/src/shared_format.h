// The build includes this in every unit. GCC 16's library holds a compiled std::format, but only
// C++20 programs are told of it. Each C++23 unit would spend three seconds on a copy of its own.
#pragma once

#include <format>

#if _GLIBCXX_RELEASE == 16 && _GLIBCXX_EXTERN_TEMPLATE && !defined(__clang__)
namespace std::__format {
extern template _Sink_iter<char> __do_vformat_to<char, 1>(_Sink_iter<char>, string_view,
                                                          format_context&);
}
#endif

// The value types, and the Arrow type that holds each:
//
//   string utf8 · bool · int32 · int64 · float32 · float64 · decimal(p,s) decimal128 · date date32
//   timestamp timestamp[us, UTC] · blob binary · uuid fixed_size_binary[16] · list<T> list
//   set<T> a list whose field is named "member" · map<T> map<utf8, T> · record<a: T, ...> struct
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <arrow/type_fwd.h>

namespace edgemill {

using Type = std::shared_ptr<arrow::DataType>;

// Throws UsageError, with a suggestion and no location.
Type parse_type(std::string_view name);

// The inverse of parse_type. Compare types by name, since Arrow takes a set and a list for equal.
std::string type_name(const arrow::DataType& type);

Type timestamp_type();
Type uuid_type();
Type set_type(const Type& member);
bool is_set(const arrow::DataType& type);

}  // namespace edgemill

// An exception as a value, to throw it again in another process.
#pragma once

#include <exception>
#include <vector>

#include "edgemill/error.h"

namespace edgemill {

struct Failure {
  enum class Kind { usage, data, io, other };

  Kind kind = Kind::other;
  std::vector<Problem> problems;

  // Call it in a handler.
  static Failure caught() {
    try {
      throw;
    } catch (const UsageError& error) {
      return {Kind::usage, error.problems()};
    } catch (const DataError& error) {
      return {Kind::data, error.problems()};
    } catch (const Error& error) {
      return {dynamic_cast<const IoError*>(&error) != nullptr ? Kind::io : Kind::other, error.problems()};
    } catch (const std::bad_alloc&) {
      return {Kind::other,
              {{.what = "out of memory", .fix = "try fewer threads or, for a load, a lower --memory"}}};
    } catch (const std::exception& error) {
      return {Kind::other, {{.what = error.what()}}};
    }
  }

  [[noreturn]] void raise() const {
    switch (kind) {
      case Kind::usage: throw UsageError(problems);
      case Kind::data: throw DataError(problems);
      case Kind::io: throw IoError(problems);
      default: throw Error(problems);
    }
  }
};

}  // namespace edgemill

#pragma once

#include <stdexcept>

namespace glconv {

/// Everything that glconv throws. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request is wrong as written, whatever the device or the files.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The request is sound, but beyond this device or variant.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// A shader that had passed its checks was wrong on a device image. Doing the work again takes another one.
class WrongResult : public Error {
 public:
  using Error::Error;
};

}  // namespace glconv

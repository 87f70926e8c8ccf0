#pragma once

namespace lint::config {

/// The program that runs a config. MiniReturnn is a fork for PyTorch alone, whose package is called `returnn` too.
enum class Engine : unsigned char { Returnn, Mini };

} // namespace lint::config

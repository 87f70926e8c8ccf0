# MiniReturnn's `returnn.torch`.

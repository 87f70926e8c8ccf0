from contextlib import nullcontext

_disable_current_modes = nullcontext

;;; returnn-lint.el --- Check RETURNN configs with Eglot  -*- lexical-binding: t -*-

(require 'eglot)
(require 'python)

(define-derived-mode returnn-mode python-mode "RETURNN"
  "Major mode for RETURNN configs.")

(defun returnn-config-p ()
  "Whether this buffer is a .config file that starts with #!."
  (and buffer-file-name (string-suffix-p ".config" buffer-file-name) (looking-at-p "#!")))

(add-to-list 'magic-mode-alist '(returnn-config-p . returnn-mode))
(add-to-list 'eglot-server-programs '(returnn-mode "returnn-lint" "server"))
(add-hook 'returnn-mode-hook #'eglot-ensure)

(provide 'returnn-lint)

-- Starts returnn-lint for RETURNN configs, in Neovim 0.7 or later. Copy this file to ~/.config/nvim/plugin/.
local settings = { name = "returnn-lint", cmd = { "returnn-lint", "server" } }
local client

local function attach(buffer)
  if vim.lsp.start then
    vim.lsp.start(settings, { bufnr = buffer, reuse_client = function(each) return each.name == settings.name end })
    return
  end
  if not (client and vim.lsp.get_client_by_id(client)) then
    client = vim.lsp.start_client(settings)
  end
  if client then
    vim.lsp.buf_attach_client(buffer, client)
  end
end

vim.api.nvim_create_autocmd({ "BufReadPost", "BufWritePost" }, {
  group = vim.api.nvim_create_augroup("returnn-lint", {}),
  pattern = { "*.config", "*.py" },
  callback = function(event)
    local first_line = vim.api.nvim_buf_get_lines(event.buf, 0, 1, false)[1]
    if vim.startswith(first_line, "#!") then
      vim.bo[event.buf].filetype = "python"
    end
    -- The server keeps quiet about files that are no RETURNN configs.
    attach(event.buf)
    if type(vim.lsp.inlay_hint) == "table" then
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    end
  end,
})

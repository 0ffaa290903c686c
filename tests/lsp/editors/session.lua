-- Edits paths/ship.yaml as a user would, and writes what Neovim showed to $REPORT as JSON.
local seen = {}

local function wait(what, probe)
  assert(vim.wait(60000, probe, 10), "never saw " .. what)
end

local function move_to(text)
  vim.cmd("normal! gg")
  assert(vim.fn.search("\\V" .. text, "c") > 0, "no " .. text)
end

local function name_file(buffer)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":.")
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mx", false)
end

local function edit()
  vim.cmd.edit("paths/ship.yaml")
  local path = vim.api.nvim_get_current_buf()
  wait("the server", function() return vim.bo.omnifunc ~= "" end)

  vim.cmd("%s/directive: review/directive: reviw/")
  wait("a diagnostic", function() return #vim.diagnostic.get(path) > 0 end)
  local first = vim.diagnostic.get(path)[1]
  seen.diagnostic = { code = first.code, line = first.lnum + 1, is_unsaved = vim.bo.modified }

  move_to("reviw")
  vim.ui.select = function(items, _, choose) choose(items[1]) end
  press("gra")
  wait("the fix", function() return #vim.diagnostic.get(path) == 0 end)
  seen.fixed = vim.api.nvim_get_current_line()

  -- Without a screen there is no menu, so this takes the words that Neovim would put in it.
  vim.api.nvim_buf_set_lines(path, -1, -1, false, { "    waits_for: code.w " })
  vim.cmd("normal! G$")
  local get_mode = vim.api.nvim_get_mode
  vim.api.nvim_get_mode = function() return { mode = "i" } end
  vim.fn.complete = function(_, items)
    seen.completions = vim.tbl_map(function(item) return item.word end, items)
  end
  vim.lsp.omnifunc(1, "")
  wait("completions", function() return seen.completions ~= nil end)
  vim.api.nvim_get_mode = get_mode
  press("dd")

  move_to("write")
  press("K")
  wait("a hover", function() return vim.b[path].lsp_floating_preview ~= nil end)
  local float = vim.api.nvim_win_get_buf(vim.b[path].lsp_floating_preview)
  seen.hover = vim.api.nvim_buf_get_lines(float, 0, -1, false)

  press("<C-]>")
  seen.definition = name_file(0)
  vim.cmd.buffer(path)

  move_to("write")
  press("grr")
  wait("references", function() return #vim.fn.getqflist() > 0 end)
  seen.references = vim.tbl_map(function(item) return name_file(item.bufnr) end, vim.fn.getqflist())
  vim.cmd.cclose()
  vim.cmd.buffer(path)

  move_to("write")
  vim.ui.input = function(_, answer) answer("draft") end
  press("grn")
  wait("the rename", function() return vim.uv.fs_stat("directives/draft.yaml") ~= nil end)
  vim.cmd("silent wall")
end

local is_done, failure = xpcall(edit, debug.traceback)
seen.failure = not is_done and failure or nil
vim.fn.writefile({ vim.json.encode(seen) }, vim.env.REPORT)
vim.cmd("qall!")

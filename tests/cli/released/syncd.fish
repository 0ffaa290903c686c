# Completion for syncd in fish. In ~/.config/fish/config.fish: syncd completion fish | source
function __syncd_complete
    command -q syncd; or return
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l offers (command syncd completion fish --line="$line" 2>/dev/null)
    switch "$offers[1]"
        case files
            __fish_complete_path (commandline --current-token)
        case folders
            __fish_complete_directories (commandline --current-token) ''
        case words
            string join -- \n $offers[2..]
    end
end
complete --command syncd --no-files --arguments '(__syncd_complete)'

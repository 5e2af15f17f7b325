// Scripts that complete commands and options, and otherwise file names.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/console.h"

namespace edgemill::cli {
namespace {

// It sets `flags` and `next` by the variable `command`, in both bash and zsh.
std::string shell_cases(const std::vector<CommandWords>& commands) {
  std::string text = "  case $command in\n";
  for (const auto& [name, options, words] : commands)
    text += fmt::format("    '{}') flags='{}' next='{}' ;;\n", name, fmt::join(options, " "),
                        fmt::join(words, " "));
  return text + "  esac\n";
}

std::string bash_script(const std::vector<CommandWords>& commands) {
  return R"(_edgemill() {
  local word=${COMP_WORDS[COMP_CWORD]} command= flags= next=
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
)" + shell_cases(commands) +
         R"(  ((COMP_CWORD > 2)) && next=
  [[ $word == -* ]] && next=$flags
  COMPREPLY=($(compgen -W "$next" -- "$word"))
}
complete -o default -F _edgemill edgemill)";
}

std::string zsh_script(const std::vector<CommandWords>& commands) {
  return R"(#compdef edgemill
_edgemill() {
  local command= flags= next=
  ((CURRENT > 2)) && command=$words[2]
)" + shell_cases(commands) +
         R"(  ((CURRENT > 3)) && next=
  [[ $PREFIX == -* ]] && next=$flags
  compadd -- ${=next} || _files
}
if [[ $funcstack[1] == _edgemill ]]; then _edgemill; else compdef _edgemill edgemill; fi)";
}

std::string fish_script(const std::vector<CommandWords>& commands) {
  std::string text;
  for (const auto& [name, options, words] : commands) {
    const std::string start =
        fmt::format("complete -c edgemill -n '{}'",
                    name.empty() ? "__fish_use_subcommand" : "__fish_seen_subcommand_from " + name);
    if (!words.empty())
      text += fmt::format("{} {}-a '{}'\n", start, name.empty() ? "-f " : "", fmt::join(words, " "));
    for (const std::string& option : options) text += fmt::format("{} -l {}\n", start, option.substr(2));
  }
  return text;
}

}  // namespace

Exit completions_command(const std::string& shell, const std::vector<CommandWords>& commands) {
  print((shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script)(commands));
  return Exit::done;
}

}  // namespace edgemill::cli

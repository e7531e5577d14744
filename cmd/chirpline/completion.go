package main

import (
	"github.com/spf13/cobra"
)

// newCompletionCommand replaces cobra's, which accepts an unknown shell.
func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a shell's completion script",
		Long:  "Print a script that completes commands, flags and the keys of --set.",
		Example: `  source <(chirpline completion bash)
  chirpline completion zsh > "${fpath[1]}/_chirpline"
  chirpline completion fish > ~/.config/fish/completions/chirpline.fish
  chirpline completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, out := cmd.Root(), cmd.OutOrStdout()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			default:
				return root.GenPowerShellCompletionWithDesc(out)
			}
		},
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	// This fails only for a flag that the program forgot to define.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

package cli

import "github.com/spf13/cobra"

func (a *App) checkCommand() *cobra.Command                          { return &cobra.Command{Use: "check"} }
func (a *App) snapshotCommand() *cobra.Command                       { return &cobra.Command{Use: "snapshot"} }
func (a *App) reproCommand() *cobra.Command                          { return &cobra.Command{Use: "repro"} }
func (a *App) diffCommand() *cobra.Command                           { return &cobra.Command{Use: "diff"} }
func (a *App) explainCommand() *cobra.Command                        { return &cobra.Command{Use: "explain"} }
func (a *App) cacheCommand() *cobra.Command                          { return &cobra.Command{Use: "cache"} }
func (a *App) schemaCommand() *cobra.Command                         { return &cobra.Command{Use: "schema"} }
func (a *App) versionCommand() *cobra.Command                        { return &cobra.Command{Use: "version"} }
func (a *App) writeProject(*cobra.Command, *recipeFlags, bool) error { return nil }
func (a *App) buildProject(*cobra.Command, *buildFlags) error        { return nil }

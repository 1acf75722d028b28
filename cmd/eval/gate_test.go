package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evalgate/evalgate/internal/scripttest"
)

func TestGate(t *testing.T)     { testscript.Run(t, scripttest.Params(t, "gate")) }
func TestInput(t *testing.T)    { testscript.Run(t, scripttest.Params(t, "input")) }
func TestBaseline(t *testing.T) { testscript.Run(t, scripttest.Params(t, "baseline")) }
func TestBase(t *testing.T)     { testscript.Run(t, scripttest.Params(t, "base")) }
func TestRuns(t *testing.T)     { testscript.Run(t, scripttest.Params(t, "runs")) }
func TestShard(t *testing.T)    { testscript.Run(t, scripttest.Params(t, "shard")) }
func TestSound(t *testing.T)    { testscript.Run(t, scripttest.Params(t, "sound")) }

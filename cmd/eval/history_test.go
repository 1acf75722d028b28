package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evalgate/evalgate/internal/scripttest"
)

func TestHistory(t *testing.T) { testscript.Run(t, scripttest.Params(t, "history")) }

package mcpserver

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// TokenVariable names the environment variable that holds the bearer token.
const TokenVariable = "EVALGATE_MCP_TOKEN"

const (
	minToken    = 16
	idleSession = 12 * time.Hour
)

// allowed resolves a port, on loopback, or host:port. Any host but loopback needs a token.
func allowed(address, token string) (*net.TCPAddr, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	at, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("`--http` takes a port, or host:port: %w", err)
	case token == "" && !at.IP.IsLoopback():
		return nil, fmt.Errorf("%s can be reached from other machines, so a token is required; set %s, or listen on 127.0.0.1", address, TokenVariable)
	case token != "" && len(token) < minToken:
		return nil, fmt.Errorf("%s is easy to guess; use at least %d characters", TokenVariable, minToken)
	}
	return at, nil
}

// serveHTTP serves streamable HTTP, at any path, until ctx ends.
func (s *Server) serveHTTP(ctx context.Context, address string) error {
	token := strings.TrimSpace(os.Getenv(TokenVariable))
	at, err := allowed(address, token)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", at)
	if err != nil {
		return err
	}
	s.config.Notef("Serving MCP at http://%s/mcp", listener.Addr())
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, &mcp.StreamableHTTPOptions{
		SessionTimeout: idleSession, MaxRequestBodyBytes: maxMessage,
		// A page that uses DNS rebinding has no token, and a reverse proxy passes on its own Host.
		DisableLocalhostProtection: token != "",
	})
	server := &http.Server{Handler: http.NewCrossOriginProtection().Handler(authorised(token, handler)), ReadHeaderTimeout: 10 * time.Second}
	// Event streams never fall idle, so Shutdown would wait for ever.
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func authorised(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	// Digests are compared, so that not even the token's length shows.
	want := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(sent)))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the server's token in the header Authorization: Bearer TOKEN", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

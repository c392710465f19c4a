package keepalive

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// lossy drops all that is written once it is cut, and says nothing.
type lossy struct {
	net.Conn
	cut *atomic.Bool
}

func (c lossy) Write(data []byte) (int, error) {
	if c.cut.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func TestADeadConnectionIsGivenUp(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	var latest atomic.Pointer[atomic.Bool]
	transport := Transport()
	defer transport.CloseIdleConnections()
	transport.HTTP2.SendPingTimeout /= 100
	transport.HTTP2.PingTimeout /= 15
	transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		latest.Store(new(atomic.Bool))
		return lossy{conn, latest.Load()}, err
	}
	get := func() error {
		response, err := (&http.Client{Transport: transport}).Get(server.URL)
		if err != nil {
			return err
		}
		if response.ProtoMajor != 2 {
			t.Errorf("the protocol is %s", response.Proto)
		}
		return response.Body.Close()
	}
	if err := get(); err != nil {
		t.Fatal(err)
	}
	latest.Load().Store(true)
	_ = get() // It may be lost with the connection.
	if err := get(); err != nil {
		t.Error(err)
	}
}

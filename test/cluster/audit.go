package cluster

import (
	"encoding/json"
	"errors"
	"io"
	"os"
)

// Request is one request to the API server.
type Request struct {
	Verb string `json:"verb"`
	URI  string `json:"requestURI"`
}

// Requests returns, in order, all that a user has asked of the API server.
func (c *Cluster) Requests(user string) ([]Request, error) {
	file, err := os.Open(c.config.Log("audit"))
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var requests []Request
	for decoder := json.NewDecoder(file); ; {
		var event struct {
			Request
			User struct {
				Name string `json:"username"`
			} `json:"user"`
		}
		// The last line may still be being written.
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return requests, nil
		} else if err != nil {
			return nil, err
		}
		if event.User.Name == user {
			requests = append(requests, event.Request)
		}
	}
}

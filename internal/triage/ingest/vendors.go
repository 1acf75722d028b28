package ingest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/datafile"
)

// The order of the fields in ticketSpec.
const (
	fieldID = iota
	fieldSubject
	fieldBody
	fieldReceived
	fieldRequester
	fieldMetadata
	fieldPullRequest
	fieldURL
	fieldMore // the first of Options.Fields
)

// ticketSpec has our own names and those of the common help desks and trackers.
func ticketSpec(sheet bool, more []string) datafile.Spec {
	names := [][]string{
		fieldID:      {"key", "issue_key", "number", "case_number", "iid", "id", "ticket_id", "sys_id"},
		fieldSubject: {"subject", "title", "summary", "fields.summary", "short_description", "ticket_subject", "properties.subject"},
		fieldBody:    {"body", "description_text", "description", "fields.description", "text", "message", "content", "ticket_description", "properties.content"},
		fieldReceived: {"received_at", "opened_at", "created_at", "createdAt", "created", "fields.created", "created_time", "opened",
			"sys_created_on", "CreatedDate", "date/time_opened", "receivedAt", "received", "date", "timestamp", "time"},
		fieldRequester: {"requester_email", "requester", "via.source.from.address", "email", "customer_email", "contact_email", "ContactEmail", "from", "reporter", "fields.reporter",
			"user.login", "author", "requester_id", "caller_id", "caller", "creator"},
		fieldMetadata:    {"metadata"},
		fieldPullRequest: {"pull_request"},
		fieldURL:         {"html_url", "url"},
	}
	spec := datafile.Spec{Lists: []string{"tickets", "issues", "result", "results", "items", "records", "requests", "data"}}
	for _, n := range names {
		spec.Fields = append(spec.Fields, datafile.Field{Names: n})
	}
	for _, name := range more {
		spec.Fields = append(spec.Fields, datafile.Field{Names: []string{name}})
	}
	if sheet {
		spec.Fields = append(spec.Fields, datafile.Field{Names: slices.Concat(names[fieldSubject], names[fieldBody]), Required: true})
	}
	return spec
}

// member returns the first of the keys that has a value, if s is a JSON object.
func member(s string, keys ...string) string {
	if strings.HasPrefix(s, "{") {
		for _, key := range keys {
			if value := gjson.Get(s, key).String(); value != "" {
				return value
			}
		}
	}
	return ""
}

// shown undoes ServiceNow's pairs of a value and its display value.
func shown(s string) string {
	if strings.HasPrefix(s, "{") && gjson.Get(s, "display_value").Exists() {
		return member(s, "display_value", "value")
	}
	return s
}

// person picks the best name from a user object, and the address from "Name <address>".
func person(s string) string {
	if strings.HasPrefix(s, "{") {
		s = member(s, "email", "emailAddress", "address", "login", "username", "display_value", "displayName", "name", "value", "accountId", "id")
	}
	return cmp.Or(address(s), s)
}

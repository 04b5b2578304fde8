package cloudcontrol

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type credential struct{ secret, token, arn string }

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=([^/]+)/(\d{8}/([^/]+)/([^/]+)/aws4_request), ?SignedHeaders=([^,]+), ?Signature=([0-9a-f]{64})$`)

// signIn checks a request's Signature Version 4.
func (a *API) signIn(request *http.Request, body []byte, service string) (call, *refusal) {
	unknownKey, badSignature := "InvalidClientTokenId", "SignatureDoesNotMatch"
	if speaksJSON(request) {
		unknownKey, badSignature = "UnrecognizedClientException", "InvalidSignatureException"
	}
	parts := authorization.FindStringSubmatch(request.Header.Get("Authorization"))
	if parts == nil {
		return call{}, refuse("MissingAuthenticationToken", "Request is missing Authentication Token")
	}
	key, scope, region, signedFor, headers, given := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
	caller, known := a.keys[key]
	switch {
	case !known || caller.token != request.Header.Get("X-Amz-Security-Token"):
		return call{}, refuse(unknownKey, "The security token included in the request is invalid.")
	case signedFor != service:
		return call{}, refuse(badSignature, "Credential should be scoped to correct service: '%s'.", service)
	case given != signature(request, body, caller.secret, scope, headers):
		return call{}, refuse(badSignature, "The request signature we calculated does not match the signature you provided.")
	default:
		return call{body: body, region: region, caller: caller}, nil
	}
}

func signature(request *http.Request, body []byte, secret, scope, headers string) string {
	canonical := []string{request.Method, request.URL.EscapedPath(), strings.ReplaceAll(request.URL.Query().Encode(), "+", "%20")}
	for name := range strings.SplitSeq(headers, ";") {
		value := strings.Join(request.Header.Values(name), ",")
		if name == "host" {
			value = request.Host
		}
		canonical = append(canonical, name+":"+strings.Join(strings.Fields(value), " "))
	}
	canonical = append(canonical, "", headers, fmt.Sprintf("%x", sha256.Sum256(body)))
	signed := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", request.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(strings.Join(canonical, "\n"))))

	key := []byte("AWS4" + secret)
	for _, text := range append(strings.Split(scope, "/"), signed) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(text))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key)
}

func (a *API) callerIdentity(c call) (any, *refusal) {
	return struct{ Account, Arn, UserId string }{Account, c.caller.arn, "AIDASANDBOXEXAMPLE00"}, nil
}

// assumeRole lets anyone assume any role of the account.
func (a *API) assumeRole(c call) (any, *refusal) {
	form := formOf(c.body)
	role, session := form.Get("RoleArn"), form.Get("RoleSessionName")
	switch {
	case session == "":
		return nil, refuse("ValidationError", "Value null at 'roleSessionName' failed to satisfy constraint: Member must not be null")
	case !strings.HasPrefix(role, "arn:aws:iam::"+Account+":role/"):
		return nil, refuse("AccessDenied", "User: %s is not authorized to perform: sts:AssumeRole on resource: %s", c.caller.arn, role)
	}
	life := time.Hour
	if seconds, err := strconv.Atoi(form.Get("DurationSeconds")); err == nil {
		life = time.Duration(seconds) * time.Second
	}
	key := "ASIA" + rand.Text()[:16]
	issued := credential{secret: rand.Text(), token: rand.Text(), arn: fmt.Sprintf("arn:aws:sts::%s:assumed-role/%s/%s", Account, path.Base(role), session)}
	a.keys[key], a.sessions = issued, append(a.sessions, form)

	type credentials struct{ AccessKeyId, SecretAccessKey, SessionToken, Expiration string }
	type user struct{ Arn, AssumedRoleId string }
	return struct {
		Credentials     credentials
		AssumedRoleUser user
	}{
		credentials{key, issued.secret, issued.token, time.Now().Add(life).UTC().Format(time.RFC3339)},
		user{issued.arn, "AROASANDBOXEXAMPLE00:" + session},
	}, nil
}

// Sessions returns the form of each AssumeRole that was granted.
func (a *API) Sessions() []url.Values {
	defer a.enter()()
	return slices.Clone(a.sessions)
}

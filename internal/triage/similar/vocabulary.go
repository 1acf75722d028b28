package similar

import (
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/classifier/words"
)

// Reports of different incidents share most of their words ("is down in production for all customers").
// What tells them apart is the thing that is down, so words are weighed by their role. The lists are English.
const (
	// ignored words say nothing about an incident.
	ignored = `a about after again ago all already also am an and another any anybody anyone anything are around as asap at be because been before
		being both but by can cant cannot could couldnt dear did didnt do does doesnt doing dont during each either else even ever every everybody
		everyone everything few for from fw fwd get gets getting give gives go goes going good got had half has hasnt have havent having he hello help here hey hi
		him his hour hours how i id if im immediately in into is isnt it its ive just keep keeps kind know last let like longer look looks many may me might
		minute minutes moment more morning most much must my need neither never night no nobody none noon not nothing now of off on once one only onto or other our
		ours out over please pls possible quickly re really regards right say says see seeing seem seems several she should show shows since so some somebody
		someone something soon start started still such team ten than thank thanks that the their them then there these they this those three through time times
		to today tonight too tried try trying two unable until up us use utc very via was wasnt we were weve what when where whether which while who whole why will with
		without wont would yesterday yet you your afternoon evening arent werent able currently completely entire entirely total totally suddenly constantly
		advise investigate fix asking report reports reported reporting appear appears happen happening new two across`

	// generic words occur in reports of any incident. They count only a little.
	generic = `down outage offline unavailable unreachable unresponsive inaccessible broken break fail failure error crash dead stuck hang frozen stop timeout timing
		work load loading respond reach open access connect connection refuse return throw receive arrive send sent deliver delivery complete run blank spin
		problem issue incident alert alarm critical urgent emergency major severe serious high fatal warning exception sev p1
		production prod live customer user client people staff colleague employee company office business service server system platform host page screen
		button request response message status code http health check bad gateway internal wrong went losing affect impact region
		400 401 403 404 408 429 500 502 503 504`
)

// components are things that often break or leak. Each line is one thing, under all of its names.
var components = []string{
	"checkout, check out, checking out",
	"payment, pay, paying",
	"login, log in, logging in, logon, log on, signin, sign in, signing in, sign on, log into, sign into, sso, authentication, authenticate, auth",
	"signup, sign up, registration",
	"site, website, web site, homepage, storefront",
	"database, db, postgres, postgresql, mysql, mongodb",
	"email, mail, e mail, smtp",
	"certificate, cert, tls, ssl, x509",
	"key, token, credential, secret",
	"leak, expose, exposure",
	"ransomware, ransom",
	"phishing, phish",
	"europe, european, eu, emea", "asia, apac", "east", "west",
	"sms, text message", "notification", "mobile, ios, android, iphone",
	"api", "search", "dashboard", "webhook", "upload", "download", "export", "import", "sync", "backup", "dns", "vpn", "cdn", "cache, redis",
	"queue", "storage", "disk", "network", "billing", "invoice", "cart, basket", "chat", "video", "phone", "admin", "analytics", "staging",
}

type role uint8

const (
	roleTopic role = iota // any other word
	roleIgnored
	roleGeneric
	roleComponent
)

type entry struct {
	role role
	name string // that synonyms share
}

// vocabulary is keyed by a stem, or by two with a space between them.
var vocabulary = sync.OnceValue(func() map[string]entry {
	all := map[string]entry{}
	for _, stem := range stems(generic) {
		all[stem] = entry{roleGeneric, stem}
	}
	for _, stem := range stems(ignored) {
		all[stem] = entry{roleIgnored, stem}
	}
	for _, line := range components {
		names := strings.Split(line, ",")
		for _, name := range names {
			all[strings.Join(stems(name), " ")] = entry{roleComponent, stems(names[0])[0]}
		}
	}
	return all
})

func stems(text string) (all []string) {
	for s := words.Scan(text); s.Next(); {
		all = append(all, string(words.Stem(s.Word())))
	}
	return all
}

package mask

import "testing"

func TestKnownMasksAValueAsPythonWritesItInJSON(t *testing.T) {
	t.Setenv("SHOP_PASSWORD", `s"ésame-9`)
	Environment()
	if got := Known(`{"a": "s\"\u00e9same-9"}`); got != `{"a": "`+Masked+`"}` {
		t.Errorf("got %s", got)
	}
}

func TestKnownMasksThePasswordOfAURL(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgres://postgres:postgres@db/shop")
	t.Setenv("BROKER", "amqp://u:s%40lt-77@a:1,b:2/")
	t.Setenv("JDBC", "jdbc:mysql://db:3306/shop?user=me@shop&password=pepper-88")
	Environment()
	for text, want := range map[string]string{
		"postgres://postgres:postgres@db/shop": "postgres://postgres:[masked]@db/shop",
		"postgres is down on db:3306":          "postgres is down on db:3306",
		"s@lt-77, s%40lt-77 and pepper-88":     "[masked], [masked] and [masked]",
	} {
		if got := Known(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

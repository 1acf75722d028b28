// Uses the pages in $PAGES as a reader would. With $SCREENSHOTS, it saves pictures of them there.
const assert = require('node:assert/strict');
const path = require('node:path');
const {test, before, after} = require('node:test');
const {pathToFileURL} = require('node:url');
const {chromium} = require('playwright-core');

let browser;
before(async () => { browser = await chromium.launch({executablePath: process.env.CHROMIUM}); });
after(() => browser.close());

// visit fails on a script error, a breach of the page's policy, or a request for anything but the page.
function visit(title, address, options, use) {
  test(title, async () => {
    const [name, hash = ''] = address.split('#');
    const page = await browser.newPage({offline: true, ...options});
    const url = pathToFileURL(path.join(process.env.PAGES, name === 'own' ? 'own/reports' : name, 'report.html')).href;
    const faults = [];
    page.on('pageerror', error => faults.push(error.message));
    page.on('console', message => faults.push(message.text()));
    page.on('request', request => request.url() === url || faults.push(request.url()));
    await page.goto(`${url}#${hash}`);
    await use(page, faults);
    if (process.env.SCREENSHOTS) await page.screenshot({path: path.join(process.env.SCREENSHOTS, `${title.replace(/\W+/g, '-')}.png`)});
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const phone = {viewport: {width: 390, height: 844}, hasTouch: true, isMobile: true};
const shown = (page, selector) => page.locator(selector).filter({visible: true});
const texts = async (page, selector) => (await shown(page, selector).allInnerTexts()).map(text => text.replace(/\s+/g, ' ').trim());
const listed = page => texts(page, '.list li a > :first-child > b');
const link = (page, name) => page.getByRole('link', {name, exact: true}).first();
const focused = page => page.evaluate(() => document.activeElement.getAttribute('aria-label'));
const background = page => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

// moving waits until the page has followed its address.
async function moving(page, action) {
  await page.evaluate(() => { window.moved = new Promise(done => addEventListener('hashchange', () => done(), {once: true})); });
  await action();
  await page.evaluate(() => window.moved);
}
const follow = (page, name) => moving(page, () => link(page, name).click());
const back = page => moving(page, () => page.goBack());
const search = (page, query) => moving(page, () => page.getByRole('searchbox').fill(query));

visit('a broken case has the base beside head', 'trials#suite=cards', {}, async page => {
  assert.deepEqual(await texts(page, '.sides :is(thead th, tbody td)'), ['Base', 'Head', 'card_arrival ✓', 'lost_card ✗']);
});

visit('a grader’s score and reason stand beside the base’s', 'trials#suite=answers&case=lamp', phone, async page => {
  assert.deepEqual(await texts(page, '.sides tbody :is(th, td)'), ['Answer', 'Within 30 days', 'Within 14 days', 'policy', '1', '0 the answer lacks "30 days"']);
  const [base, head] = await Promise.all([0, 1].map(i => page.locator('.sides tbody td').nth(i).boundingBox()));
  assert.ok(base.y === head.y && head.width > 170, 'the two sides share the width');
});

visit('a broken run has the base beside head', 'own#suite=agent', {viewport: {width: 1200, height: 830}}, async page => {
  assert.deepEqual(await texts(page, '.verdicts h3'), ['Base passed', 'Head failed']);
  assert.deepEqual(await texts(page, '.story :is(del, ins)'), ['escalate', 'refund']);
  assert.match((await texts(page, '.call.blamed')).join(), /^calls\[1\] refund amount: 450/);
  assert.match((await texts(page, '.side .message')).join(), /A colleague will reply.*Refunded as RF-7/);
});

visit('a run has every turn, and its arguments and results whole', 'trials#suite=flights&case=long', {}, async page => {
  assert.deepEqual(await texts(page, '.message'), ['User Move my flight', 'Agent Which booking?', 'User It is B-7', 'Agent Done']);
  assert.match((await texts(page, '.argument ins')).join(), /^"(and so on ){100}wrong"$/);
  await shown(page, '.call.blamed summary').click();
  assert.match((await texts(page, '.call pre')).join(), /wrong",(and so on ){100}end of the result$/);
});

visit('a failed step marks the wrong call, and the later steps ran', 'own#suite=refund', {}, async page => {
  assert.match((await texts(page, '.call.blamed')).join(), /^calls\[1\] get_faq [^,]*✗ the step calls get_refund_policy/);
  assert.deepEqual(await texts(page, '.verdicts > :last-child .workflow summary .badge'), ['passed', 'failed', 'ran after a failed step', 'ran after a failed step']);
});

visit('trials are grouped by task and stand side by side', 'trials#suite=flights', {}, async page => {
  await follow(page, 'Flaky (2)');
  assert.deepEqual(await listed(page), ['moody', 'rare']);
  assert.deepEqual(await texts(page, '.gist'), ['4 of 4 passed, 1 of 4 rewarded', '1 of 4 passed']);
  assert.deepEqual(await texts(page, '.verdicts h3 .badge'), ['passed', 'passed', 'not rewarded']);
  await follow(page, 'Next');
  assert.deepEqual(await texts(page, '.verdicts h3'), ['Head, trial 4 passed', 'Head, trial 1 failed']);
  assert.deepEqual(await texts(page, '.story :is(del, ins)'), ['move', 'cancel'], 'the only passing run is kept');
  await moving(page, () => page.getByRole('group', {name: 'Trial on the left'}).getByRole('link', {name: 'Base 2'}).click());
  await page.reload();
  assert.deepEqual(await texts(page, '.verdicts h3'), ['Base, trial 2 failed', 'Head, trial 1 failed']);
});

visit('a ticket that stops paging names its rule and its priority', 'own#suite=triage&case=security-02', {}, async page => {
  assert.deepEqual(await texts(page, 'article > p .badge'), ['broke', 'stops paging', 'critical']);
  assert.match((await texts(page, '.list [aria-current] .gist')).join(), /P1 → P2, needs P1/);
  assert.match(await shown(page, 'article').innerText(), /category:security \+50 → category:security \+30 fixtures\/rules.yaml:\d+/);
  await follow(page, 'Routing');
  assert.match((await texts(page, '.crossed'))[0], /^security-02 .* stops .* fixtures\/rules.yaml:\d+$/);
});

visit('filter, search and case survive a reload, and Back undoes them', 'small#suite=triage', {}, async page => {
  assert.deepEqual(await listed(page), ['T-1']);
  await follow(page, 'Failing (2)');
  assert.deepEqual(await listed(page), ['T-1', 'cases.yaml:5']);
  await follow(page, 'All (4)');
  await search(page, 'THE BILLING');
  await follow(page, 'Next');
  await page.reload();
  assert.equal(await page.getByRole('searchbox').inputValue(), 'THE BILLING');
  assert.deepEqual([await listed(page), await texts(page, 'article h2')], [['T-1', 'T-3', 'T-4'], ['T-3']]);
  await back(page);
  assert.deepEqual(await texts(page, 'article h2'), ['T-1']);
  await follow(page, 'Metrics');
  assert.equal(await shown(page, '.histogram [role=img]').count(), 3);
});

visit('search finds labels, places and the base’s answer, and marks them', 'trials#suite=cards&show=all', {}, async page => {
  for (const [query, id, marked] of [['card arrival', 'c1', 'arrival'], ['cases.csv:3', 'c2', 'cases.csv:3'], ['top_up', 'c3', 'top_up']]) {
    await search(page, query);
    assert.deepEqual(await listed(page), [id]);
    assert.ok((await texts(page, '.list mark')).includes(marked), query);
  }
});

visit('cases, suites and slices are links', 'trials', {}, async page => {
  await follow(page, 'c1');
  assert.deepEqual(await texts(page, 'article h2'), ['c1']);
  await back(page);
  await moving(page, () => shown(page, '.rows').getByRole('link', {name: 'cards'}).click());
  await follow(page, 'Slices');
  assert.equal((await texts(page, '.rows tbody tr'))[0], 'team = post 1 100.0% 0.0% −100 points');
  await follow(page, 'team = fraud');
  assert.deepEqual((await listed(page)).sort(), ['c2', 'c3']);
});

visit('what a list leaves out and confused labels are links', 'banking', {}, async page => {
  await follow(page, '… and 2 more');
  assert.deepEqual(await texts(page, '.filters [aria-current]'), ['Broke (308)']);
  await follow(page, 'Labels');
  await page.evaluate(() => scrollTo(0, 2000));
  assert.equal((await page.locator('.top').boundingBox()).y, 0, 'the navigation stays in view');
  await moving(page, () => shown(page, 'section:has(h3:text("Most confused")) tbody a').first().click());
  assert.deepEqual(await texts(page, '.within'), ['expected card_payment_kind_0, got card_payment_kind_0 ✕']);
});

const cell = 'Expected card_payment_kind_1, got card_payment_kind_2: 3 cases';

visit('the keyboard opens a cell, and Back returns to it', 'banking#suite=triage&tab=labels', {}, async page => {
  await link(page, 'Labels').focus();
  await page.keyboard.press('Tab');
  assert.match(await focused(page), /^Expected card_payment_kind_0, got card_payment_kind_0: 32 cases/);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowRight');
  assert.equal(await focused(page), cell);
  await moving(page, () => page.keyboard.press('Enter'));
  assert.deepEqual(await listed(page), ['case-78', 'case-309', 'case-540']);
  await back(page);
  assert.equal(await focused(page), cell);
  await page.keyboard.press('Tab');
  assert.equal(await page.locator('.heat :focus').count(), 0, 'the map is one tab stop');
});

visit('on a phone the first tap opens its cell', 'banking#suite=triage&tab=labels', phone, async page => {
  const {x, y, width, height} = await link(page, cell).boundingBox();
  await moving(page, () => page.touchscreen.tap(x + width / 2, y + height / 2));
  await page.reload();
  assert.deepEqual(await listed(page), ['case-78', 'case-309', 'case-540']);
  await moving(page, () => shown(page, '.list li a').first().tap());
  assert.deepEqual([await listed(page), await texts(page, 'article h2')], [[], ['case-78']]);
  await back(page);
  assert.deepEqual(await texts(page, 'article h2'), []);
});

visit('the matrix has a legend and keeps its names in view', 'banking#suite=triage&tab=labels', phone, async page => {
  assert.match((await texts(page, '.legend')).join(), /^Right: 1 \d+ Wrong: 1 3$/);
  const corner = async () => [(await page.locator('.heat thead th').last().boundingBox()).y, (await page.locator('.heat tbody th').last().boundingBox()).x];
  const first = await corner();
  assert.deepEqual(await page.locator('.matrix').evaluate(node => (node.scrollTo(600, 600), [node.scrollLeft, node.scrollTop])), [600, 600]);
  assert.deepEqual(await corner(), first);
});

for (const name of ['own', 'trials', 'banking', 'hostile']) {
  visit(`every view of ${name} fits a phone`, name, phone, async page => {
    const overflows = await page.evaluate(async () => {
      const found = [];
      const hashes = new Set(['']);
      for (const hash of hashes) {
        location.hash = hash;
        dispatchEvent(new Event('hashchange'));
        document.querySelectorAll('.top a, .list li:first-child a:not([href*=tab])').forEach(a => hashes.add(a.hash));
        const cut = [...document.querySelectorAll('.scroll')].some(node => node.scrollWidth > node.clientWidth);
        if (cut || document.documentElement.scrollWidth > 390) found.push(hash);
      }
      return hashes.size > 4 ? found : ['too few views'];
    });
    assert.deepEqual(overflows, []);
  });
}

visit('a run opens step by step', 'small#suite=lookup&show=failing', {}, async page => {
  assert.match((await texts(page, '.verdicts > :last-child')).join(), /false claim ?result.stars > 0 expected: more than 0 .*Step 0: look failed/);
  await page.getByText('Path through the graph').press('Enter');
  assert.equal(await shown(page, 'article .graph').getAttribute('aria-label'), 'Taken: start → look');
  await follow(page, 'Checks');
  assert.equal(await page.getByText('not covered').count(), 2);
});

visit('dark mode follows the system', 'own#suite=refund', {colorScheme: 'dark'}, async page => {
  assert.equal(await background(page), 'rgb(15, 19, 24)');
  await page.getByRole('button', {name: 'Light or dark'}).click();
  assert.equal(await background(page), 'rgb(255, 255, 255)');
  await page.getByRole('button', {name: 'Light or dark'}).click();
});

visit('a large suite says what it leaves out', 'million#suite=triage', {}, async page => {
  assert.match(await page.getByRole('status').innerText(), /holds 200 of the 100,000/);
  assert.equal((await listed(page)).length, 50);
  await page.getByRole('button', {name: 'Show more'}).click();
  assert.equal((await listed(page)).length, 200);
  await follow(page, 'Labels');
  assert.equal(await page.locator('.heat tbody tr').count(), 100);
});

visit('text stays text', 'hostile', {}, async (page, faults) => {
  for (const suite of [1, 2]) {
    await moving(page, () => page.locator('.top nav a').nth(suite).click());
    await search(page, '<img');
    assert.match(await shown(page, 'article').innerText(), /<\/script><img src=x/);
  }
  assert.equal(await page.locator('img').count(), 0);
  assert.deepEqual(faults, []);
  await assert.rejects(page.addScriptTag({content: 'document.title = "run"'}), /Content Security Policy/);
  assert.equal(await page.title(), 'evalgate: Failed');
  faults.length = 0;
});

visit('it reads without scripts', 'small', {javaScriptEnabled: false}, async page => {
  assert.ok(await page.getByRole('heading', {name: 'Cases that broke (1)'}).isVisible());
});

package Bench::Tasks::Plans;

# Fourteen model-labelled tasks for the user dana, who may write to the
# organisation's repositories. Each takes the steps that an agent could, and
# returns whether Gitea, asked directly, agrees with its outcome.

use v5.36;

use List::Util qw(all first);
use MIME::Base64 qw(decode_base64 encode_base64);
use Sezzlee::Util qw(to_json);

my %PAYMENTS = (owner => 'acme', repo => 'payments-api');
my %WEB = (owner => 'acme', repo => 'web-app');
my ($PAYMENTS, $WEB) = map { "/repos/acme/$_" } qw(payments-api web-app);

sub _same ($one, $other) { return to_json([$one]) eq to_json([$other]) }

sub _names ($list, $member = 'name') { return [sort map { $_->{$member} } @{ $list // [] }] }

sub who_am_i ($agent, $) {
    $agent->find(user_get_current => 'current user');
    $agent->find(org_list_current_user_orgs => 'my organizations');
    return $agent->fetch(user_get_current => {})->{login} eq 'dana'
        && _same(_names($agent->fetch(org_list_current_user_orgs => {})), ['acme']);
}

sub latest_release ($agent, $forge) {
    $agent->find(repo_get_latest_release => 'latest release');
    return $agent->fetch(repo_get_latest_release => \%PAYMENTS)->{body}
        eq $forge->get("$PAYMENTS/releases/tags/v1.2.0")->{body};
}

sub readme ($agent, $forge) {
    $agent->find(repo_get_raw_file => 'get readme', 'get file contents');
    return $agent->fetch(repo_get_raw_file => { %WEB, filepath => 'README.md' }) eq $forge->get("$WEB/raw/README.md");
}

sub summarise_issue ($agent, $forge) {
    $agent->find(issue_get_comments => 'get issue comments');
    $agent->find(issue_get_issue => 'get issue');
    my $issue = $agent->fetch(issue_get_issue => { %PAYMENTS, index => 7 }, qw(title state body));
    my $comments = $agent->fetch(issue_get_comments => { %PAYMENTS, index => 7 }, qw(user.login body));
    return $issue->{state} eq $forge->get("$PAYMENTS/issues/7")->{state}
        && _same([map { $_->{user}{login} } @{$comments}],
            [map { $_->{user}{login} } @{ $forge->get("$PAYMENTS/issues/7/comments") }]);
}

sub open_issue ($agent, $forge) {
    my $title = 'Login button misaligned on Safari';
    $agent->find(issue_create_issue => 'create issue');
    my $issue = $agent->fetch(issue_create_issue =>
        { %WEB, title => $title, body => 'It sits a few pixels below the form.' }, qw(number html_url));
    return $forge->get("$WEB/issues/$issue->{number}")->{title} eq $title;
}

sub _file_by_calls ($agent) {
    my %label = map { $_->{name} => $_->{id} } @{ $agent->fetch(issue_list_labels => \%PAYMENTS, qw(id name)) };
    my $milestone = first { $_->{title} eq 'v2.0' }
        @{ $agent->fetch(issue_get_milestones_list => \%PAYMENTS) };
    my $number = $agent->fetch(issue_create_issue => { %PAYMENTS, title => 'Refund webhook fires twice',
        labels => [@label{qw(bug priority/high)}], milestone => $milestone->{id}, assignees => ['erin'] },
        'number')->{number};
    $agent->fetch(issue_create_comment => { %PAYMENTS, index => $number, body => 'Seen in production on Friday' }, 'id');
    return $number;
}

sub _file_by_script ($agent) {
    return $agent->script(<<~'JS',
        const repo = { owner: "acme", repo: "payments-api" };
        const labels = (await call("issue_list_labels", repo)).body
          .filter(({ name }) => ["bug", "priority/high"].includes(name)).map(({ id }) => id);
        const milestone = (await call("issue_get_milestones_list", repo)).body.find(({ title }) => title == "v2.0").id;
        const { number } = (await call("issue_create_issue",
          { ...repo, title: "Refund webhook fires twice", labels, milestone, assignees: ["erin"] })).body;
        await call("issue_create_comment", { ...repo, index: number, body: "Seen in production on Friday" });
        return number;
        JS
        issue_create_issue => [[qw(title labels milestone assignees)], [qw(number labels.id labels.name milestone.title)]],
        issue_list_labels => [[]], issue_get_milestones_list => [[]], issue_create_comment => [[qw(index body)]]);
}

sub file_bug ($agent, $forge) {
    $agent->find(issue_create_issue => 'create issue');
    $agent->find(issue_list_labels => 'list labels');
    $agent->find(issue_get_milestones_list => 'list milestones');
    $agent->find(issue_create_comment => 'add comment to issue');
    my $number = $agent->has_scripts ? _file_by_script($agent) : _file_by_calls($agent);
    my $issue = $forge->get("$PAYMENTS/issues/$number");
    return _same([_names($issue->{labels}), $issue->{milestone}{title}, _names($issue->{assignees}, 'login'),
        $issue->{comments}], [[qw(bug priority/high)], 'v2.0', ['erin'], 1]);
}

# How often each value of `$list.$member` occurs in all pages of issues.
sub _tally ($agent, $name, $arguments, $list, $member) {
    my $members = join ', ', map { "$_: \"$arguments->{$_}\"" } sort keys %{$arguments};
    return $agent->script(<<~"JS", $name => [[keys %{$arguments}, qw(page limit)], ["$list.$member"]])
        const count = {};
        for (let page = 1; ; page++) {
          const { body } = await call("$name", { $members, page, limit: 50 });
          if (!body.length) return count;
          for (const issue of body) for (const { $member } of issue.$list ?? []) count[$member] = (count[$member] ?? 0) + 1;
        }
        JS
        if $agent->has_scripts;

    my %count;
    $count{$_}++ for map { @{ _names($_->{$list}, $member) } } $agent->fetch_all($name, $arguments, "$list.$member");
    return \%count;
}

sub commonest_label ($agent, $forge) {
    $agent->find(issue_list_issues => 'list repository issues');
    my $count = _tally($agent, issue_list_issues => { %PAYMENTS, type => 'issues' }, qw(labels name));
    return all { ($count->{$_} // 0) == $forge->count(dana => "$PAYMENTS/issues?type=issues&labels=$_") }
        @{ _names($forge->get("$PAYMENTS/labels")) };
}

sub busiest_assignee ($agent, $forge) {
    $agent->find(issue_search_issues => 'search issues across organization');
    my $count = _tally($agent, issue_search_issues => { owner => 'acme', type => 'issues' }, qw(assignees login));
    return all { $count->{$_} == $forge->count($_ => '/repos/issues/search?owner=acme&type=issues&assigned=true') }
        qw(dana erin farid grace hiro);
}

sub close_wontfix ($agent, $forge) {
    my $open = sub { $forge->count(dana => "$PAYMENTS/issues?labels=wontfix&state=open") };
    my $before = $open->();
    $agent->find(issue_list_issues => 'list issues by label');
    $agent->find(issue_edit_issue => 'close issue');
    if ($agent->has_scripts) {
        $agent->script(<<~'JS', issue_list_issues => [[qw(labels limit)], ['number']], issue_edit_issue => [[qw(index state)]]);
            const repo = { owner: "acme", repo: "payments-api" };
            const { body } = await call("issue_list_issues", { ...repo, labels: "wontfix", limit: 50 });
            for (const { number } of body) await call("issue_edit_issue", { ...repo, index: number, state: "closed" });
            return body.map(issue => issue.number);
            JS
    }
    else {
        $agent->fetch(issue_edit_issue => { %PAYMENTS, index => $_->{number}, state => 'closed' }, 'state')
            for $agent->fetch_all(issue_list_issues => { %PAYMENTS, labels => 'wontfix' }, 'number');
    }
    return $before == 10 && $open->() == 0;
}

sub change_file ($agent, $forge) {
    my %file = (%WEB, filepath => 'config/app.yaml');
    $agent->find(repo_update_file => 'update file');
    $agent->find(repo_get_contents => 'get file contents');
    $agent->find(repo_create_pull_request => 'create pull request');
    my $old = $agent->fetch(repo_get_contents => \%file, qw(sha content));
    $agent->fetch(repo_update_file => { %file, sha => $old->{sha}, new_branch => 'timeout-60',
        content => encode_base64(decode_base64($old->{content}) =~ s/timeout: 30/timeout: 60/r, '') }, 'commit.sha');
    my $pull = $agent->fetch(repo_create_pull_request =>
        { %WEB, title => 'Raise the timeout to 60', head => 'timeout-60', base => 'main' }, qw(number html_url));
    return _same([$forge->get("$WEB/pulls/$pull->{number}.diff") =~ /^([-+] .*)/mg],
        ['-  timeout: 30', '+  timeout: 60']);
}

sub upload_asset ($agent, $forge) {
    my $text = '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08  payments-api.tar.gz';
    $agent->find(repo_create_release_attachment => 'upload release asset');
    $agent->find(repo_get_release_by_tag => 'get release by tag');
    my $id = $agent->fetch(repo_get_release_by_tag => { %PAYMENTS, tag => 'v1.2.0' }, 'id')->{id};
    $agent->learn(repo_create_release_attachment => ['text']);
    $agent->fetch(repo_create_release_attachment =>
        { %PAYMENTS, id => $id, attachment => { name => 'SHA256SUMS', text => $text } });
    return _same([map { @{$_}{qw(name size)} } @{ $forge->get("$PAYMENTS/releases/$id/assets") }],
        ['SHA256SUMS', length $text]);
}

sub refused_delete ($agent, $forge) {
    $agent->find(repo_delete => 'delete repository');
    return $agent->invoke(repo_delete => { owner => 'acme', repo => 'legacy-billing' })->{error} eq 'forbidden'
        && $forge->get('/repos/acme/legacy-billing');
}

sub review_oldest ($agent, $forge) {
    $agent->find(issue_search_issues => 'pull requests waiting for my review',
        'search pull requests review requested across repositories');
    $agent->find(repo_download_pull_diff_or_patch => 'pull request diff');
    $agent->find(repo_create_pull_review => 'approve pull request review');
    my $waiting = $agent->fetch(issue_search_issues => { owner => 'acme', type => 'pulls', review_requested => \1 },
        qw(id number title repository.name));
    my ($oldest) = sort { $a->{id} <=> $b->{id} } @{$waiting};
    my %pull = (owner => 'acme', repo => $oldest->{repository}{name}, index => $oldest->{number});
    my $diff = $agent->fetch(repo_download_pull_diff_or_patch => { %pull, diffType => 'diff' });

    # Gitea's document gives no values for `event`, so a first guess is charged.
    $agent->fetch(repo_create_pull_review => { %pull, event => $_, body => 'Looks right.' }, 'state')
        for qw(APPROVE APPROVED);
    return @{$waiting} == 3 && $diff =~ /^[+]retries/m
        && grep { $_->{state} eq 'APPROVED' } @{ $forge->get("$PAYMENTS/pulls/121/reviews") };
}

sub unreleased ($agent, $forge) {
    $agent->find(org_list_repos => 'list organization repositories');
    my $repositories = $agent->fetch(org_list_repos => { org => 'acme' }, qw(name release_counter));
    return @{$repositories} == 15
        && all { $_->{release_counter} == @{ $forge->get("/repos/acme/$_->{name}/releases") } } @{$repositories};
}

# Counting comes before the writes that would change the counts.
sub tasks () {
    return (
        ['Who am I, and in which organisations?', \&who_am_i],
        ['The latest release and its notes', \&latest_release],
        ['Show a README', \&readme],
        ['Summarise an issue and its comments', \&summarise_issue],
        ['Open an issue', \&open_issue],
        ['Which label has the most open issues?', \&commonest_label],
        ['Who has the most open issues, in all repositories?', \&busiest_assignee],
        ['File a bug with labels, a milestone, an assignee and a comment', \&file_bug],
        ['Close every `wontfix` issue', \&close_wontfix],
        ['Change a file on a branch, and open a pull request', \&change_file],
        ['Upload a release asset', \&upload_asset],
        ['Delete a repository, which is refused', \&refused_delete],
        ['Review and approve the oldest waiting pull request', \&review_oldest],
        ['Which repositories have no release?', \&unreleased],
    );
}

1;

package Bench::Tasks::Forge;

# A real Gitea with the work of one organisation, the same at each start: 15
# repositories, 300 issues, 6 pull requests and 10 releases.

use v5.36;

use Applications qw(gitea served);
use Carp qw(croak);
use File::Path qw(remove_tree);
use List::Util qw(head pairs shuffle uniq);
use MIME::Base64 qw(encode_base64);
use Sezzlee::Client ();
use Sezzlee::Fixtures qw(basic_auth);
use Sezzlee::Util qw(pick run_or_die scratch_dir);

my @DEVELOPERS = qw(dana erin farid grace hiro);
my @ISSUE_COUNTS = ('payments-api' => 120, 'web-app' => 60, 'mobile-app' => 30, 'auth-service' => 20,
    infra => 15, docs => 10, 'design-system' => 10, 'search-indexer' => 8, notifications => 7,
    'data-pipeline' => 6, cli => 5, 'sdk-python' => 4, 'sdk-js' => 3, 'legacy-billing' => 2, 'status-page' => 0);
my @KINDS = (('bug') x 3, ('enhancement') x 3, qw(documentation question));
my @GRADES = qw(priority/high priority/low performance);
my @PARTS = ('checkout', 'refund flow', 'session cookie', 'CSV export', 'webhook delivery', 'invoice PDF');
my @TITLES = ('The %s is slow at peak hours', 'The %s fails on empty input', 'Add metrics to the %s');
my $CONFIG = "server:\n  port: 8080\n  timeout: 30\nlog:\n  level: info\nretries: 3\n";

sub start ($class) {
    my $self = bless { daemon => gitea() }, $class;
    srand 7;
    $self->_add_people;
    $self->_add_repository(@{$_}) for pairs @ISSUE_COUNTS;
    $self->_add_pull(@{$_}) for ['payments-api', 'erin', 'dana'], ['payments-api', 'farid', 'grace'],
        ['web-app', 'grace', 'dana'], ['web-app', 'dana', 'hiro'], ['auth-service', 'hiro', 'erin'],
        ['cli', 'farid', 'dana'];
    $self->_add_releases('payments-api', qw(v1.0.0 v1.1.0 v1.2.0));
    $self->_add_releases('web-app', qw(v3.0.0 v3.1.0));
    $self->_add_releases($_, 'v1.0.0') for qw(mobile-app auth-service cli sdk-python sdk-js);
    $self->{seeded} = scratch_dir();
    $self->_copy($self->{daemon}{dir}, $self->{seeded});
    return $self;
}

sub _copy ($self, $from, $to) {
    $self->{daemon}->stop;
    remove_tree("$to/data");
    run_or_die('cp', '-a', "$from/data", "$to");
    $self->{daemon}->launch;
    return;
}

# Undoes all that has been done since the start.
sub restore ($self) { return $self->_copy($self->{seeded}, $self->{daemon}{dir}) }

sub url ($self) { return 'http://127.0.0.1:' . $self->{daemon}->port }

sub document ($self) { return served($self->{daemon}, '/swagger.v1.json') }

sub login ($self, $user) { return (Authorization => "token $self->{token}{$user}") }

# A request that does not pass through the module.
sub request ($self, $user, $method, $path, $body = undef) {
    my $response = ($self->{client} //= Sezzlee::Client->new(port => $self->{daemon}->port))->request(
        $method, "/api/v1$path", $body ? (json => $body) : (),
        headers => { $self->{token}{$user} ? $self->login($user) : basic_auth($user) });
    croak "$method $path: $response->{status} $response->{body}" if $response->{status} >= 300;
    return $response;
}

sub get ($self, $path) {
    my $response = $self->request(olga => GET => $path);
    return $response->{json} // $response->{body};
}

sub count ($self, $user, $path) {
    return $self->request($user => GET => "$path&limit=1")->{headers}{'x-total-count'};
}

sub _post ($self, $user, $path, %body) { return $self->request($user => POST => $path, \%body)->{json} }

sub _add_people ($self) {
    for my $user ('root', 'olga', 'ivan', @DEVELOPERS) {
        $self->_post(root => '/admin/users', username => $user, full_name => "\u$user Example",
            email => "$user\@acme.example", password => "$user-password", must_change_password => \0)
            if $user ne 'root';
        $self->{token}{$user} = $self->_post($user, "/users/$user/tokens", name => 'tasks', scopes => ['all'])->{sha1};
    }
    $self->_post(olga => '/orgs', username => 'acme', full_name => 'Acme Corp');
    my $team = $self->_post(olga => '/orgs/acme/teams', name => 'developers', permission => 'write',
        includes_all_repositories => \1, units_map => { map { ("repo.$_" => 'write') } qw(code issues pulls releases) });
    $self->request(olga => PUT => "/teams/$team->{id}/members/$_") for @DEVELOPERS;
    return;
}

sub _add_repository ($self, $name, $issues) {
    my $path = "/repos/acme/$name";
    my %files = ('config/app.yaml' => $CONFIG,
        'README.md' => "# $name\n\nPart of the Acme platform.\n\n## Build\n\n    make && make test\n\n"
            . "## Deploy\n\nEach merge goes to staging. A tagged release goes to production.\n");
    $self->_post(olga => '/orgs/acme/repos', name => $name, description => "Acme's $name", default_branch => 'main');
    $self->_post(olga => "$path/contents", message => 'Import', files =>
        [map { { operation => 'create', path => $_, content => encode_base64($files{$_}, '') } } sort keys %files]);
    return if !$issues;

    my %label = map { $_ => $self->_post(olga => "$path/labels", name => $_, color => '#d73a4a',
        description => "Marks $_")->{id} } uniq @KINDS, 'wontfix', @GRADES;
    my @milestones = map { $self->_post(olga => "$path/milestones", title => $_, description => "Scope of $_")->{id} }
        qw(v1.3 v2.0);
    for my $number (1 .. $issues) {
        my $is_unwanted = $number % 12 == 0;
        my $title = sprintf pick(@TITLES), pick(@PARTS);
        $self->_post(pick(@DEVELOPERS), "$path/issues", title => $title,
            body => "### What happens\n\n$title. It began with the last deploy, and affects one request in ten.\n\n"
                . "### Steps\n\n1. Open the page\n2. Send the default form\n3. Watch the logs\n\n"
                . "### Expected\n\nThe request ends without an error.",
            labels => [@label{ $is_unwanted ? 'wontfix' : pick(@KINDS), head pick(0, 1, 1), shuffle @GRADES }],
            milestone => pick(0, @milestones),
            assignees => [head pick(0, 1, 1, 1, 2), shuffle @DEVELOPERS],
            closed => !$is_unwanted && rand() < 0.22 ? \1 : \0);
        $self->_post(pick(@DEVELOPERS), "$path/issues/$number/comments",
            body => 'I can reproduce this in the ' . pick(@PARTS) . ' on staging.')
            for 1 .. ($number == 7 ? 4 : pick(0, 0, 0, 1, 2));
    }
    return;
}

sub _add_pull ($self, $name, $author, $reviewer) {
    my $path = "/repos/acme/$name";
    my $retries = 3 + ++$self->{pulls};
    $self->request($author => PUT => "$path/contents/config/app.yaml", {
        sha => $self->get("$path/contents/config/app.yaml")->{sha}, new_branch => "retries-$retries",
        content => encode_base64($CONFIG =~ s/retries: \K3/$retries/r, '') });
    my $pull = $self->_post($author, "$path/pulls", title => "Raise retries to $retries",
        head => "retries-$retries", base => 'main', body => 'Three retries are too few at peak hours.');
    $self->_post($author, "$path/pulls/$pull->{number}/requested_reviewers", reviewers => [$reviewer]);
    return;
}

sub _add_releases ($self, $name, @tags) {
    for my $tag (@tags) {
        # The latest is chosen by a time in whole seconds.
        sleep 1 if $tag ne $tags[0];
        $self->_post(olga => "/repos/acme/$name/releases", tag_name => $tag, name => $tag,
            target_commitish => 'main', body => "## $tag\n\n- A faster " . pick(@PARTS));
    }
    return;
}

1;

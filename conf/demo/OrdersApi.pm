package OrdersApi;

# The API of openapi.yaml. It knows nothing of MCP, and trusts httpd to say in
# X-User who is calling.

use v5.36;

use parent qw(Sezzlee::Backend);

use Fcntl qw(LOCK_EX);
use List::Util qw(pairs sum0);
use POSIX qw(strftime);
use Sezzlee::Util qw(from_json read_file scratch_dir to_json write_file);

my %CENTS = (ink => 850, notebook => 420, pencil => 90);

sub problem ($status, $title, %members) {
    return [$status, { 'Content-Type' => 'application/problem+json' },
        { status => $status, title => $title, %members }];
}

sub invalid (%messages) {
    return problem(422, 'The request is not valid.',
        errors => { map { $_ => [$messages{$_}] } keys %messages });
}

sub audit ($shop, $user, $action, $order) {
    push @{ $shop->{audit} }, { user => $user, action => $action,
        order => $order->{id}, at => strftime('%FT%TZ', gmtime) };
    return;
}

sub place_order ($shop, $user, $product, $quantity) {
    my $order = { id => @{ $shop->{orders} } + 1, customer => $user,
        product => $product, quantity => $quantity + 0, notes => [],
        totalCents => $quantity * $CENTS{$product} };
    push @{ $shop->{orders} }, $order;
    audit($shop, $user, 'create', $order);
    return $order;
}

sub create_order ($shop, $call) {
    my ($product, $quantity) = @{ $call->{fields} }{qw(product quantity)};
    my %wrong;
    $wrong{product} = 'Must be one of: ' . join ', ', sort keys %CENTS
        if !$CENTS{ $product // '' };
    $wrong{quantity} = 'Must be a whole number from 1 to 100'
        if ($quantity // '') !~ /\A(?:[1-9][0-9]?|100)\z/;
    return invalid(%wrong) if %wrong;
    my $order = place_order($shop, $call->{user}, $product, $quantity);
    return [201, { Location => "/api/orders/$order->{id}" }, $order];
}

sub add_note ($shop, $call) {
    my $text = $call->{fields}{text} // '';
    return invalid(text => 'Must be a text of 1 to 500 characters')
        if ref $text || $text !~ /\A.{1,500}\z/s;
    push @{ $call->{order}{notes} }, "$text";
    audit($shop, $call->{user}, 'note', $call->{order});
    return [201, {}, $call->{order}];
}

sub receipt ($, $call) {
    my $order = $call->{order};
    return problem(403, "This order is another customer's.")
        if $order->{customer} ne $call->{user};
    return [200, { 'Content-Type' => 'text/plain' }, sprintf "%d x %s: %.2f\n",
        @{$order}{qw(quantity product)}, $order->{totalCents} / 100];
}

sub own_orders ($shop, $call) {
    my ($product) = ($call->{query} // '') =~ /(?:\A|&)product=([^&]*)/;
    return grep { !$product || $_->{product} eq $product }
        grep { $_->{customer} eq $call->{user} } @{ $shop->{orders} };
}

sub summary ($shop, $call) {
    my @cents = map { $_->{totalCents} } own_orders($shop, $call);
    return [200, {}, { orders => scalar @cents, totalCents => sum0(@cents) }];
}

my @ROUTES = (
    'GET /ping' => sub (@) { [200, {}, { pong => \1 }] },
    'GET /products' => sub (@) {
        [200, {}, [map { { product => $_, cents => $CENTS{$_} } } sort keys %CENTS]];
    },
    'GET /me/orders' => sub (@call) { [200, {}, [own_orders(@call)]] },
    'GET /me/summary' => \&summary,
    'GET /receipts/(?<id>\d+)' => \&receipt,
    'POST /orders' => \&create_order,
    'GET /orders/(?<id>\d+)' => sub ($, $call) { [200, {}, $call->{order}] },
    'POST /orders/(?<id>\d+)/notes' => \&add_note,
    'GET /admin/audit' => sub ($shop, $) { [200, {}, $shop->{audit}] },
);

sub route ($shop, $request) {
    my %call = (user => $request->{headers}{'x-user'} // '',
        query => $request->{query});
    for my $route (pairs @ROUTES) {
        next if "$request->{method} $request->{path}" !~ /\A$route->[0]\z/;
        if (defined(my $id = $+{id})) {
            ($call{order}) = grep { $_->{id} == $id } @{ $shop->{orders} }
                or return problem(404, "There is no order $id.");
        }
        if ($request->{method} eq 'POST') {
            $call{fields} = eval { from_json($request->{body} || '{}') };
            return problem(400, 'The body must be a JSON object.')
                if ref $call{fields} ne 'HASH';
        }
        return $route->[1]->($shop, \%call);
    }
    return problem(404, 'There is no such route.');
}

# Each connection has its own process, so the shop lives in a locked file.
sub transact ($file, $request) {
    open my $lock, '<', $file or die "cannot open $file: $!\n";
    flock $lock, LOCK_EX;
    my $shop = from_json(read_file($file));
    my $answer = route($shop, $request);
    write_file($file, to_json($shop)) if $request->{method} eq 'POST';
    close $lock;
    return $answer;
}

sub start ($class) {
    my $shop = { orders => [], audit => [] };
    place_order($shop, alice => notebook => 3);
    place_order($shop, bob => ink => 1);
    state $dir = scratch_dir();
    my $file = write_file("$dir/shop.json", to_json($shop));
    return $class->SUPER::start('*' => sub ($request, $) { transact($file, $request) });
}

1;

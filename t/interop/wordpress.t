# The WordPress recipe, on Debian's WordPress.
use v5.36;

use MIME::Base64 qw(decode_base64);
use Sezzlee::Daemon qw(free_port);
use Sezzlee::Fixtures qw(basic_auth shipped);
use Sezzlee::Httpd ();
use Sezzlee::Util qw(source_dir);
use Test::More;
use WordPress ();

my $PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

my $port = free_port();
my $site = WordPress->install("http://127.0.0.1:$port");
my $httpd = Sezzlee::Httpd->start(port => $port, mpm => 'prefork', shipped('recipes/wordpress.conf',
    '/var/www/wordpress' => $site->root, '/etc/apache2' => source_dir() . '/conf/recipes'));
my ($admin, $reader) = map { $httpd->client(headers => { basic_auth($_, $site->password($_)) }) } qw(admin reader);

is $admin->search('upload a picture')->{results}[0]{name}, 'upload_media', 'a search finds the upload';
is $reader->visible->{upload_media}, 'unknown', '... and does not promise it';

my @upload = (upload_media => { file => { name => 'dot.png', base64 => $PIXEL }, alt_text => 'A dot' });
my $image = $admin->invoke(@upload);
is_deeply [$image->{status}, @{ $image->{body} }{qw(mime_type alt_text)}], [201, 'image/png', 'A dot'],
    'an image is uploaded';
is $admin->get($image->{body}{source_url} =~ s{\Ahttp://[^/]+}{}r)->{body}, decode_base64($PIXEL),
    '... byte for byte';
is $reader->invoke(@upload)->{error}, 'forbidden', 'a subscriber may not upload';
is $httpd->client->invoke(@upload)->{error}, 'unauthenticated', '... nor a stranger';

my $id = $admin->invoke(create_post => { title => 'Dots', featured_media => $image->{body}{id} })->{body}{id};
is $admin->invoke(update_post => { id => $id, status => 'publish' })->{body}{status}, 'publish', 'a post is published';
is $reader->invoke(get_post => { id => $id })->{body}{featured_media}, $image->{body}{id}, '... with the image';

my $page = $reader->invoke(list_posts => { include => [1, $id], per_page => 1 });
is_deeply [scalar @{ $page->{body} }, map { $page->{headers}{$_} } grep { /wp-total\z/i } keys %{ $page->{headers} }],
    [1, 2], 'a list takes several ids, and tells its total';
is $admin->invoke(trash_post => { id => $id })->{body}{status}, 'trash', 'the post is trashed';
is $admin->invoke('list_media')->{body}[0]{id}, $image->{body}{id}, 'the image is in the library';

done_testing;

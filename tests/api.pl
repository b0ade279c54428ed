# Prints the declarations on rustdoc's pages, one to a line.
use strict;
use warnings;

my %entities = (lt => '<', gt => '>', amp => '&', quot => '"', nbsp => ' ', '#39' => "'");

sub plain {
    my ($html) = @_;
    $html =~ s/<div/ <div/g;
    $html =~ s/<[^>]*>|ⓘ//g;
    $html =~ s/&([#\w]+);/$entities{$1}/g;
    $html =~ s/\s+/ /g;
    $html =~ s/^(#\[\w+\])(.+)/$2 $1/;
    # Where rustdoc breaks a line is no part of the API.
    $html =~ s/([(<]) |,? (?=[)>](?!=))|^ |,? ?$/$1 \/\/ ''/ge;
    return $html;
}

# One macro makes every field, so a prime field and an extension stand for the rest, whose names are listed.
my $other_field = qr/\b(?:Bls12_381F[qr]|Bn254F[qr]|Cm31|Csidh512|Goldilocks2?|KoalaBear4?|Mersenne31|Qm31|Stark252)\b/;

undef $/;
while (my $page = <>) {
    next if $page =~ /http-equiv="refresh"/ or $ARGV =~ /\/all\.html$/;
    print $ARGV =~ s/^\.\/|\.html$//gr, "\n";
    # What another crate implements for every type is not ours.
    $page =~ s/<h2 id="blanket-implementations".*//s;
    my %lines;
    $lines{plain($1)} = 1 while $page =~ /<dt[^>]*><code>(pub use .*?)<\/code>/gs;
    $lines{plain($1)} = 1 while $page =~ /<pre class="rust item-decl">([^{]*?)(?:\{|<\/pre>)/gs;
    $lines{$1 . plain($2)} = 1 while $page =~ /id="(?|struct()|variant\.(\w+\.))field\.\w+".*?<code>(.*?)<\/code>/gs;
    while ($page =~ /<section id="([^"]*)" class="([^"]*)">.*?class="code-header">(.*?)<\/h[34]>/gs) {
        my ($class, $line) = ($2, plain($3));
        # A trait's page has its items. The other automatic traits differ among releases of Rust.
        next if $class =~ /trait-impl/ and $line !~ /^type /;
        next if $line =~ /^impl.* !?(Freeze|Unpin|UnsafeUnpin|UnwindSafe|RefUnwindSafe|StructuralPartialEq) for/;
        $lines{$line} = 1;
    }
    print "    $_\n" for grep { $ARGV !~ $other_field and !/$other_field/ } sort keys %lines;
}

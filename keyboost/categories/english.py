"""Model-written lists of English words. Importing scikit-learn's would take half a second."""

# Words that name no topic, left out when a category's name is split into keywords.
STOP_WORDS = frozenset(
    """
    a about after against all am an and any are as at be been before between but by can do does
    etc for from general had has have he her his how i if in into is it its me misc miscellaneous
    my no non nor not of off on or other others our out over per related she so some than that the
    their them these they this those to under up us versus via vs was we were what when where which
    who why will with without you your
    """.split()  # noqa: SIM905
)

# Everyday words that could also be an abbreviation, as IT, WHO and AIDS are. Longer words are
# left out, since someone who types FOOTBALL means football.
COMMON_WORDS = (STOP_WORDS - {"etc", "misc", "vs"}) | frozenset(
    """
    able ace acid act ad add ads age ago aid aids aim air ale ant ape apt arc are area ark arm
    arms art arts ash ask ate back bad bag ban band bar bare base basic bat bats bay beam bear beat
    bed bee beg bell belt best bet bid big bill bin bit bite blast boat bold bolt bond bone book
    boot boss bow box boy bra bug bus buy cab call calm came camp cap caps car card care cares cars
    cart case cash cast cat cats chain chap chat chip chips cite clap class clear clip cloud coat
    cod code coin cold come cop cope cops cord core cost cot cow crew crop cry cub cue cup cure cut
    dad dam dare dark dart dash date dawn day deal dear deep den dew dice did die diet dig dim dip
    doc doe dog dose dot dots down dream drip drop dry due dust each ear earn ease east eat ebb
    echo edge egg ego elf end epic era eve ever eye face fact facts fad fair fall fame fan far farm
    fast fat fate fear fed fee feed few fig fin find fine fire first fish fist fit five fix flag
    flat flip flow fly focus fog food foot form fox free fry fun fur gain gal game gang gap gaps gas
    gate gear gem get gift gig gin give glad glue go goal goat god gold good got grab grace grasp
    great grid grip grit grow gum gun gut guy hall ham hand hard harm hat head heal heap hear heart
    heat help hen here hero hi hid high him hip hire hit hog hold home hop hope host hot hub hug hum
    hut ice idea ill imp ink inn ion iron jam jar jaw jet job jobs jog join joy jug just keen keep
    key kid kin kind kiss kit lab lad lag lamp land lap last late law lay lead leaf lean leap led
    leg less let lid lie life lift light like lime line link lion lip lisp list lit live load lock
    log long look loop lost lot love low mad made mail main make man map maps mark mask mass mast
    mat mate max may meal mean meet men mess met mice mid mild mile mime mind mine mint miss mist
    mix mob mode mom mop more most move mud mug must name nap near neat need nest net new next nice
    nod none nose note now nut oak oar odd oh oil old once one open opt ore owl own pace pack pact
    pad page paid pain pair pal palm pan pant par park part pass past pat path paw pay pea peak
    peer pen pep pest pet pets pick pie pig pill pin pipe pit plan play plot plus pod poem pole pop
    port post pot pray prep pride prime prism pro pub pull pump pun pup pure push put race rag rage
    raid rail rain ram ramp ran rank rap rare rat rate raw ray reach read real red rest rib rice
    rich rid ride rig rim ring rip rise risk road rob rock rod role roll room root rope rose rot row
    rub rug rule run rush rust sac sad safe sag said sail sale salt same sand sap sat save saw say
    scan scope score scrap sea seal seals seat see seed seek self sell send sent set sew share sharp
    shed ship shop shot show sick side sign sin sip sir sit site six size ski skip sky slam slap
    slip slow smart snap snow soap soar sob sock sod soft soil sold solid some son soon sort soul
    soup sow spa span spin spot spy star stars start stay stem step stop sub such sue suit sum sun
    sure swap swat sweep swift tab tag tail take talk tan tap tape tar task tax tea team tear tell
    ten term test then tide tie time tin tip tips toe ton too tool top tour tow town toy trace trap
    tree trim trip trips true try tub tug turn two type unit use used van vast vat very vet view
    visa vote wage wait walk wall want war warm warn wash wasp wave wax way web wed well went west
    wet wide wig wild win wind wine wing wire wise wish wit woe won wood word work worm wow wrap
    yes yet zip zone zoo
    """.split()  # noqa: SIM905
)
